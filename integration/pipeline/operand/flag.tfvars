from_flag = "here"
