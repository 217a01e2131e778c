from_tfvars = "here"
