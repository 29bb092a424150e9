-- This process's resident memory in MiB.
return function()
  local file = assert(io.open("/proc/self/status"))
  local kibibytes = file:read("*a"):match("VmRSS:%s*(%d+)")
  file:close()
  return tonumber(kibibytes) / 1024
end
