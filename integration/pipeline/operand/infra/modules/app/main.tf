module "inner" {
  source = "./inner"
}

output "seen" {
  value = { module = path.module, cwd = path.cwd, inner = module.inner.module }
}
