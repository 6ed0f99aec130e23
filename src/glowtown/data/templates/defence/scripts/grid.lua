-- Everything is built on tiles, which are squares of the map's cells. A tile is a table with an x and a y.

local grid = {}

local CELLS = 2

function grid.metres()
  return CELLS * game.city.cell_metres
end

function grid.tile_at(position)
  local metres = grid.metres()
  return {x = math.floor(position.x / metres), y = math.floor(position.z / metres)}
end

function grid.middle(tile)
  return vec3(tile.x + 0.5, 0, tile.y + 0.5) * grid.metres()
end

function grid.key(tile)
  return ("%d,%d"):format(tile.x, tile.y)
end

function grid.beside(tile, dx, dy)
  return {x = tile.x + dx, y = tile.y + dy}
end

-- Which kinds of ground a tile has, as in `{road = true, water = true}`. Beyond the map, it is "outside".
function grid.ground(tile)
  local city, kinds = game.city, {}
  local metres = city.cell_metres
  for x = tile.x * CELLS, (tile.x + 1) * CELLS - 1 do
    for y = tile.y * CELLS, (tile.y + 1) * CELLS - 1 do
      kinds[city.ground_at(vec3(x + 0.5, 0, y + 0.5) * metres) or "outside"] = true
    end
  end
  return kinds
end

function grid.is_by_road(tile, corners_count)
  for dx = -1, 1 do
    for dy = -1, 1 do
      if (corners_count or dx * dy == 0) and grid.ground(grid.beside(tile, dx, dy)).road then return true end
    end
  end
  return false
end

function grid.paint(what, tile, side)
  game.city.paint(what, tile.x * CELLS, tile.y * CELLS, CELLS * (side or 1), CELLS * (side or 1))
end

-- Takes away the trees, the lamps and the cars.
function grid.clear(tile, side)
  game.city.dress(0, tile.x * CELLS, tile.y * CELLS, CELLS * (side or 1), CELLS * (side or 1))
end

return grid
