@"%~dp0python\python.exe" -m studio %*
