variable "from_tfvars" {
  default = "default"
}

variable "from_auto" {
  default = "default"
}

variable "from_flag" {
  default = "default"
}

locals {
  overridden = "main"
  rows       = [{ root = "a row's own" }]
}

resource "random_pet" "kept" {
  keepers = {
    module   = path.module
    absolute = abspath(path.root)
    child    = module.app.seen.module
    inner    = module.app.seen.inner
    json     = local.in_json
  }
}

resource "local_file" "beside" {
  filename = "${path.module}/out/${terraform.workspace}.txt"
  content  = file("note.txt")
}

resource "null_resource" "provisioned" {
  provisioner "local-exec" {
    command = "echo ${path.root} > provisioned.txt"
  }
}

module "app" {
  source = "./modules/app"
}

output "seen" {
  value = {
    variables  = [var.from_tfvars, var.from_auto, var.from_flag]
    workspace  = terraform.workspace
    paths      = [path.module, path.root, path.cwd, abspath(path.module)]
    files      = [file("note.txt"), file("${path.module}/note.txt")]
    listed     = fileset(path.module, "files/*")
    template   = templatefile("${path.root}/files/greeting.tpl", { name = path.module })
    overridden = local.overridden
    json       = [local.in_json, var.in_json, module.common.module]
    app        = module.app.seen
    look_alike = ["path.module", "$${path.root}", [for path in local.rows : path.root]]
    heredoc    = <<-TEXT
      cd ${path.module}
      %{for name in [path.root]}${name}%{endfor}
    TEXT
  }
}
