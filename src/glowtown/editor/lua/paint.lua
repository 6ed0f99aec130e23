-- The brush, and the legend's colours. Its tab comes forward with the paint tool.
local kit = require("glowtown.kit")
local tools, was_painting = self.tools, false
local palette = kit.cached(function() return self.state().has_map and self.palette() end)

local function choose(setting, value)
  tools[setting], tools.tool = value, "paint"
end

local function contents()
  local swatches = palette(self.revision)
  if not swatches then
    kit.note("This level has no map. Start a blank one, or drop a picture on the view.")
    for _, side in ipairs({64, 128, 256}) do
      if ui.button(("%d x %d cells"):format(side, side)) then self.start_map(side) end
    end
    return
  end
  for number, shape in ipairs({"brush", "line", "rectangle", "fill"}) do
    if number > 1 then ui.same_line() end
    if kit.toggle(kit.title(shape), tools.shape == shape) then choose("shape", shape) end
  end
  tools.brush_size = ui.slider("Size", tools.brush_size, 1, 32, {step = 1})
  ui.tooltip("Of the brush and of lines, in cells. [ and ] change it.")
  ui.separator()
  local current = tools.paint
  for _, swatch in ipairs(swatches) do
    if ui.row(kit.title(swatch.name), {colour = swatch.colour, selected = swatch.name == current}) then
      choose("paint", swatch.name)
    end
  end
  ui.separator()
  kit.note("Drag in the view to paint. Ground rubs out.")
end

function on_ui()
  local is_painting = tools.tool == "paint"
  if is_painting ~= was_painting then kit.raise(is_painting and "Paint" or "Object") end
  was_painting = is_painting
  kit.dock("Paint", "right", contents)
end
