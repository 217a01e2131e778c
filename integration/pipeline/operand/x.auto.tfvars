from_auto = "here"
