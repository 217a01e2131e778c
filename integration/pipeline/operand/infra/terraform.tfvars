from_tfvars = "there"
