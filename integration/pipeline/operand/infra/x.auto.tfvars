from_auto = "there"
