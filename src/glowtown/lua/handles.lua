-- One proxy for each Python object that scripts hold. When a proxy is collected, Python is told to let go.
local handles = {}
local numbers = setmetatable({}, {__mode = "k"})
local proxies = setmetatable({}, {__mode = "v"})
local collected = {}

handles.numbers = numbers
handles.new_class = nil -- objects.lua makes the metatables
local classes = {}

function handles.proxy(number, class_name)
  local proxy = proxies[number]
  if proxy then return proxy end
  classes[class_name] = classes[class_name] or handles.new_class(class_name, number)
  proxy = setmetatable({}, classes[class_name])
  proxies[number], numbers[proxy] = proxy, number
  return proxy
end

function handles.collect(proxy)
  collected[numbers[proxy]] = true
end

-- Only between calls: during one, a number may be on its way to becoming a new proxy.
function handles.release()
  if not next(collected) then return end
  local batch, unused = collected, {}
  collected = {}
  for number in next, batch do
    if not proxies[number] then unused[#unused + 1] = number end
  end
  host("release", table.concat(unused, " "))
end

return handles
