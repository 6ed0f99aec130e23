-- Commands and settings of the 3D view.
local tools = self.tools

for _, name in ipairs({"usual", "low", "medium", "high"}) do
  local quality = name ~= "usual" and name or nil
  editor.command("Quality: " .. name, function() tools.quality = quality end,
    {menu = "View", when = function() return tools.quality ~= quality end})
end
