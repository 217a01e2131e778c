from_flag = "there"
