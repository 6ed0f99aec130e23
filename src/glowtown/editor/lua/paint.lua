-- The brush, and the legend's colours. Its tab comes forward with the paint tool.
local kit = require("glowtown.kit")
local tools, was_painting = self.tools, false
local palette = kit.cached(function() return self.state().has_map and self.palette() end)

local SHAPES = {
  {{"brush", "Paint wherever you drag"}, {"line", "Drag from end to end"},
    {"curve", "Drag roughly along a bend, and it is smoothed"}},
  {{"rectangle", "Drag from corner to corner"}, {"ellipse", "Drag from corner to corner. Shift makes a circle."},
    {"fill", "Click to paint all the joined cells of one kind"}},
}
local DRESSING = {
  {"Clear", "clear", "Take away trees, cars, lamps, fittings and furniture"},
  {"Thicken", "thick", "Plant trees wherever they can stand"},
  {"Restore", "usual", "Go back to the level's usual dressing"},
}

local function choose_shape(shape) tools.shape, tools.tool = shape, "paint" end

local function choose_paint(paint, dressing)
  tools.paint, tools.dressing = paint, dressing
  choose_shape(tools.shape == "region" and "brush" or tools.shape)
end

local function shapes(current)
  for _, row in ipairs(SHAPES) do
    for number, shape in ipairs(row) do
      if number > 1 then ui.same_line() end
      if kit.toggle(kit.title(shape[1]), current == shape[1]) then choose_shape(shape[1]) end
      kit.tooltip(shape[2])
    end
  end
  if kit.toggle("Move a region", current == "region") then choose_shape("region") end
  kit.tooltip("Mark a rectangle, and drag it with its buildings and objects")
  ui.same_line()
  if ui.button("Resize...") then editor.run("Resize the map...") end
  kit.tooltip("Add cells on any side of the map, or cut them off")
  tools.brush_size = ui.slider("Size", tools.brush_size, 1, 32, {step = 1})
  kit.tooltip("Of the brush, lines and curves, in cells. [ and ] change it.")
  tools.round_brush = ui.checkbox("Round", tools.round_brush)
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
  local shape, dressing = tools.shape, tools.dressing
  shapes(shape)
  ui.separator()
  local current = shape ~= "region" and not dressing and tools.paint
  for _, swatch in ipairs(swatches) do
    if ui.row(kit.title(swatch.name), {colour = swatch.colour, selected = swatch.name == current}) then
      choose_paint(swatch.name)
    end
  end
  ui.separator()
  kit.note("Trees, cars and lamps")
  for number, brush in ipairs(DRESSING) do
    if number > 1 then ui.same_line() end
    if kit.toggle(brush[1], shape ~= "region" and dressing == brush[2]) then choose_paint(tools.paint, brush[2]) end
    kit.tooltip(brush[3])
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
