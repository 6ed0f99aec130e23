-- vec3 and quat: plain tables with x, y, z (and w), so they cost no call into Python.
local setmetatable, kind_of, sqrt, type = setmetatable, debug.getmetatable, math.sqrt, type
local vec3, quat = {}, {}
local Vec3 = {__name = "vec3", __metatable = "vec3", __index = vec3}
local Quat = {__name = "quat", __metatable = "quat", __index = quat}

local function vector(x, y, z) return setmetatable({x = x, y = y, z = z}, Vec3) end
local function rotation(x, y, z, w) return setmetatable({x = x, y = y, z = z, w = w}, Quat) end

local function parts(v)
  if kind_of(v) == Vec3 then return v.x, v.y, v.z end
  if type(v) == "table" and kind_of(v) ~= Quat then
    local x, y, z = rawget(v, "x") or rawget(v, 1), rawget(v, "y") or rawget(v, 2), rawget(v, "z") or rawget(v, 3)
    if type(x) == "number" and type(y) == "number" and type(z) == "number" then return x, y, z end
  end
  local found = type(v) == "table" and "another table" or tostring(v)
  error(string.format("expected a vec3, or a table of three numbers, but got %s.", found))
end

local function new_vec3(x, y, z)
  if type(x) == "number" and type(y) == "number" and type(z) == "number" then return vector(x, y, z) end
  if x == nil and y == nil and z == nil then return vector(0, 0, 0) end
  if type(x) == "table" then return vector(parts(x)) end
  error("vec3 takes three numbers, a table of them, or nothing.")
end

function Vec3.__add(a, b)
  if kind_of(a) == Vec3 and kind_of(b) == Vec3 then
    return setmetatable({x = a.x + b.x, y = a.y + b.y, z = a.z + b.z}, Vec3)
  end
  local x, y, z = parts(a)
  local i, j, k = parts(b)
  return vector(x + i, y + j, z + k)
end

function Vec3.__sub(a, b)
  if kind_of(a) == Vec3 and kind_of(b) == Vec3 then
    return setmetatable({x = a.x - b.x, y = a.y - b.y, z = a.z - b.z}, Vec3)
  end
  local x, y, z = parts(a)
  local i, j, k = parts(b)
  return vector(x - i, y - j, z - k)
end

function Vec3.__mul(a, b)
  if type(b) == "number" then return vector(a.x * b, a.y * b, a.z * b) end
  if type(a) == "number" then return vector(a * b.x, a * b.y, a * b.z) end
  local x, y, z = parts(a)
  local i, j, k = parts(b)
  return vector(x * i, y * j, z * k)
end

function Vec3.__div(a, b)
  if type(b) ~= "number" then error("a vec3 can only be divided by a number.") end
  return vector(a.x / b, a.y / b, a.z / b)
end

function Vec3.__unm(a) return vector(-a.x, -a.y, -a.z) end
function Vec3.__eq(a, b) return kind_of(a) == kind_of(b) and a.x == b.x and a.y == b.y and a.z == b.z end
function Vec3.__tostring(a) return string.format("vec3(%g, %g, %g)", a.x, a.y, a.z) end
function Vec3.__concat(a, b) return tostring(a) .. tostring(b) end

function vec3.length(a)
  local x, y, z = parts(a)
  return sqrt(1.0 * x * x + 1.0 * y * y + 1.0 * z * z)
end

function vec3.normalised(a)
  local length, x, y, z = vec3.length(a), parts(a)
  return length > 0 and vector(x / length, y / length, z / length) or vector(0, 0, 0)
end

function vec3.dot(a, b)
  local x, y, z = parts(a)
  local i, j, k = parts(b)
  return x * i + y * j + z * k
end

function vec3.cross(a, b)
  local x, y, z = parts(a)
  local i, j, k = parts(b)
  return vector(y * k - z * j, z * i - x * k, x * j - y * i)
end

function vec3.distance(a, b) return vec3.length(Vec3.__sub(a, b)) end
function vec3.lerp(a, b, share) return Vec3.__sub(b, a) * share + a end

local function new_quat(x, y, z, w)
  if type(x) == "table" then x, y, z, w = x.x or x[1], x.y or x[2], x.z or x[3], x.w or x[4] end
  if x == nil and y == nil and z == nil and w == nil then return rotation(0, 0, 0, 1) end
  if not (math.type(x) and math.type(y) and math.type(z) and math.type(w)) then
    error("quat takes four numbers (x, y, z, w), a table of them, or nothing.")
  end
  local largest = math.max(math.abs(x), math.abs(y), math.abs(z), math.abs(w))
  x, y, z, w = x / largest, y / largest, z / largest, w / largest
  local length = sqrt(x * x + y * y + z * z + w * w)
  if length ~= length then error("a quaternion must be finite and not all zero.") end
  return rotation(x / length, y / length, z / length, w / length)
end

local function direction(v)
  local length, x, y, z = vec3.length(v), parts(v)
  if not (length > 0 and length < math.huge) then error("a direction must be finite and not all zero.") end
  return x / length, y / length, z / length
end

function quat.from_direction(towards)
  local x, y, z = direction(towards)
  if x == 0 and y == 0 and z < 0 then return rotation(0, 1, 0, 0) end
  -- 1 + z loses its digits near z = -1, where this equal form keeps them.
  return new_quat(0 - y, x, 0, z < 0 and (x * x + y * y) / (1 - z) or 1 + z)
end

function quat.from_axis_angle(axis, degrees)
  local x, y, z = direction(axis)
  if type(degrees) ~= "number" then error("degrees must be a number.") end
  local sine = math.sin(math.rad(degrees) / 2)
  return new_quat(x * sine, y * sine, z * sine, math.cos(math.rad(degrees) / 2))
end

function quat.from_to(source, target)
  local frame = quat.from_direction(source)
  local turn = quat.from_direction(frame:inverse():rotate(target))
  local axis = frame:rotate(vector(turn.x, turn.y, turn.z))
  return new_quat(axis.x, axis.y, axis.z, turn.w)
end

function quat.from_euler(x, y, z)
  local about = quat.from_axis_angle
  return about({0, 1, 0}, y or 0) * about({1, 0, 0}, x or 0) * about({0, 0, 1}, z or 0)
end

local POLE = math.pi / 2 - 1e-9
local function wrapped_degrees(radians)
  local degrees = math.deg(radians)
  return degrees > 180 and degrees - 360 or degrees < -180 and degrees + 360 or degrees
end

function quat.euler(q)
  if kind_of(q) ~= Quat then error("call euler with a colon, as in turn:euler().") end
  local x, y, z, w = q.x, q.y, q.z, q.w
  -- Half the sum and half the difference of yaw and roll stay exact near the poles, where the two merge.
  local half_sum = math.atan(y + z, w - x)
  local half_difference = math.atan(y - z, w + x)
  local pitch = 2 * math.atan(sqrt((w + x) ^ 2 + (y - z) ^ 2), sqrt((w - x) ^ 2 + (y + z) ^ 2)) - math.pi / 2
  if pitch > POLE then half_sum = half_difference end
  if pitch < -POLE then half_difference = half_sum end
  local yaw = wrapped_degrees(half_sum + half_difference)
  return vector(math.deg(pitch), yaw, wrapped_degrees(half_sum - half_difference))
end

function quat.slerp(a, b, share)
  if kind_of(a) ~= Quat or type(b) ~= "table" or type(share) ~= "number" then
    error("slerp takes another rotation and a number, as in turn:slerp(other, 0.5).")
  end
  b = new_quat(b)
  local cosine = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w
  local angle = math.acos(math.min(math.abs(cosine), 1))
  local leaving = angle > 0 and math.sin((1 - share) * angle) or 1 - share
  local arriving = (angle > 0 and math.sin(share * angle) or share) * (cosine < 0 and -1 or 1)
  local function mixed(part) return a[part] * leaving + b[part] * arriving end
  return new_quat(mixed("x"), mixed("y"), mixed("z"), mixed("w"))
end

function quat.inverse(q) return rotation(-q.x, -q.y, -q.z, q.w) end

function quat.rotate(q, v)
  if kind_of(q) ~= Quat then error("call rotate with a colon, as in turn:rotate(v).") end
  local axis = vector(q.x, q.y, q.z)
  local twice_across = axis:cross(v) * 2
  return twice_across * q.w + v + axis:cross(twice_across)
end

function Quat.__mul(a, b)
  if kind_of(a) ~= Quat then error("put the quat first, as in turn * v.") end
  if kind_of(b) ~= Quat then return a:rotate(b) end
  return new_quat(
    a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
    a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
    a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
    a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z
  )
end

function Quat.__eq(a, b) return Vec3.__eq(a, b) and a.w == b.w end
function Quat.__tostring(q) return string.format("quat(%g, %g, %g, %g)", q.x, q.y, q.z, q.w) end
Quat.__concat = Vec3.__concat

return {
  vector = vector, rotation = rotation, Vec3 = Vec3, Quat = Quat,
  vec3 = setmetatable(vec3, {__metatable = false, __call = function(_, ...) return new_vec3(...) end}),
  quat = setmetatable(quat, {__metatable = false, __call = function(_, ...) return new_quat(...) end}),
}
