from tfshim.launch import console

console()
