-- The string and utf8 libraries, as scripts see them. Whatever goes through its text byte by byte is charged for it.
-- What only copies, as `sub` does, is counted by guard.lua as `..` is.
local charge, patterns = need("guard").charge, need("patterns")
local byte, format, lower, rep, reverse, upper =
  string.byte, string.format, string.lower, string.rep, string.reverse, string.upper
local pack, packsize, unpack = string.pack, string.packsize, string.unpack
local codepoint, len, offset = utf8.codepoint, utf8.len, utf8.offset
local type, select = type, select

local BYTES_A_STEP = 16

local function charged(text)
  if type(text) == "string" and #text > 256 then charge(#text // BYTES_A_STEP) end
  return text
end

local function charged_values(...)
  local count = select("#", ...)
  if count > 16 then charge(count // 4) end
  return ...
end

local strings = {char = string.char, len = string.len, sub = string.sub}
for name, search in next, patterns do strings[name] = search end

function strings.format(...) return charged(format(...)) end
function strings.lower(text) return charged(lower(text)) end
function strings.upper(text) return charged(upper(text)) end
function strings.reverse(text) return charged(reverse(text)) end
function strings.pack(layout, ...) return charged(pack(charged(layout), ...)) end
function strings.packsize(layout) return (packsize(charged(layout))) end
function strings.unpack(layout, ...) return charged_values(unpack(charged(layout), ...)) end

function strings.byte(text, first, last)
  if last then return charged_values(byte(text, first, last)) end
  return byte(text, first)
end

function strings.rep(text, count, separator)
  if text == "" and (separator or "") == "" then return "" end
  if #tostring(text) * 1.0 * (tonumber(count) or 0) > limits.memory then error("not enough memory", 0) end
  return charged(rep(text, count, separator))
end

local unicode = {char = utf8.char, charpattern = utf8.charpattern, codes = utf8.codes}

function unicode.codepoint(...) return charged_values(codepoint(...)) end

function unicode.len(...)
  local count, bad = len(...)
  if (count or bad) > 256 then charge((count or bad) // BYTES_A_STEP) end
  if count then return count end
  return nil, bad
end

function unicode.offset(text, count, ...)
  local place = offset(text, count, ...)
  local passed = math.min(math.abs(count + 0.0), #tostring(text))
  if passed > 256 then charge(passed // BYTES_A_STEP) end
  return place
end

return {string = strings, utf8 = unicode, charged = charged}
