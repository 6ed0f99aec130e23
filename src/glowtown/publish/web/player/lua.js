// Lua's C API, from wasmoon, carrying scalars to and from Python. lua/web_machine.py is the other end.
// wasmoon's own marshalling isn't used: it turns 2.0 into 2, and cuts strings at NUL.
const [BOOLEAN, NUMBER, STRING] = [1, 3, 4];
const REGISTRY = -1001000;
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export async function load(files) {
  const script = URL.createObjectURL(new Blob([files.get("wasmoon.js")], { type: "text/javascript" }));
  const wasm = URL.createObjectURL(new Blob([files.get("glue.wasm")], { type: "application/wasm" }));
  const { module } = await (await import(script)).LuaWasm.initialize(wasm);
  [script, wasm].forEach(URL.revokeObjectURL);
  return { open: (program, receive, memoryBytes) => open(module, program, receive, memoryBytes) };
}

function open(lua, program, receive, memoryBytes) {
  const lengthPointer = lua._malloc(4);
  let used = 0;
  let isLimited = false; // only while Lua runs: an error may not unwind through Python
  let caller; // the thread that is waiting for Python's reply

  const allocate = lua.addFunction((_, pointer, oldSize, size) => {
    const growth = (size >>> 0) - (pointer ? oldSize : 0);
    if (size === 0) {
      lua._free(pointer);
      used += growth;
      return 0;
    }
    const moved = isLimited && growth > 0 && used + growth > memoryBytes ? 0 : lua._realloc(pointer, size);
    if (moved) used += growth;
    return moved;
  }, "iiiii");

  function withText(text, use) {
    const pointer = lua._malloc(text.length * 3 + 1);
    const { written } = encoder.encodeInto(text, lua.HEAPU8.subarray(pointer, pointer + text.length * 3));
    lua.HEAPU8[pointer + written] = 0;
    use(pointer, written);
    lua._free(pointer);
  }

  function push(thread, letters, values) {
    lua._lua_checkstack(thread, values.length + 1);
    values.forEach((value, index) => {
      if (letters[index] === "i") lua._lua_pushinteger(thread, BigInt(value));
      else if (letters[index] === "f") lua._lua_pushnumber(thread, value);
      else if (typeof value === "boolean") lua._lua_pushboolean(thread, +value);
      else if (typeof value === "string") withText(value, (pointer, length) => lua._lua_pushlstring(thread, pointer, length));
      else lua._lua_pushnil(thread);
    });
  }

  function text(thread, index) {
    const pointer = lua._lua_tolstring(thread, index, lengthPointer);
    return decoder.decode(lua.HEAPU8.subarray(pointer, pointer + lua.HEAPU32[lengthPointer >> 2]));
  }

  const host = lua.addFunction((thread) => {
    const count = lua._lua_gettop(thread);
    const values = new Array(count);
    let letters = "";
    for (let index = 1; index <= count; index++) {
      const type = lua._lua_type(thread, index);
      let [letter, value] = ["-", undefined];
      if (type === BOOLEAN) value = lua._lua_toboolean(thread, index) !== 0;
      else if (type === STRING) value = text(thread, index);
      else if (type === NUMBER && lua._lua_isinteger(thread, index)) {
        const exact = lua._lua_tointegerx(thread, index, 0);
        value = Number(exact);
        if (Math.abs(value) > 2 ** 52) [letter, value] = ["I", String(exact)];
      } else if (type === NUMBER) {
        value = lua._lua_tonumberx(thread, index, 0);
        if (Number.isInteger(value)) [letter, value] = ["f", Object.is(value, -0) ? "-0" : value];
      }
      letters += letter;
      values[index - 1] = value;
    }
    const outer = caller;
    [caller, isLimited] = [thread, false];
    try {
      receive(letters, ...values);
    } finally {
      [caller, isLimited] = [outer, true];
    }
    return lua._lua_gettop(thread) - count;
  }, "ii");

  const main = lua._lua_newstate(allocate, 0);
  lua._luaL_openlibs(main);
  withText(program, (pointer, length) =>
    withText("=glowtown/boot", (name) => lua._luaL_loadbufferx(main, pointer, length, name, 0)),
  );
  lua._lua_pushcclosure(main, host, 0);
  if (lua._lua_pcallk(main, 1, 1, 0, 0, 0)) throw new Error(`Lua can't start: ${text(main, -1)}`);
  const entry = lua._luaL_ref(main, REGISTRY);

  return {
    reply: (letters, ...values) => push(caller, letters, values),
    enter(letters, ...values) {
      lua._lua_rawgeti(main, REGISTRY, BigInt(entry));
      push(main, letters, values);
      isLimited = true;
      const failed = lua._lua_pcallk(main, values.length, 0, 0, 0, 0);
      isLimited = false;
      if (!failed) return undefined;
      const problem = text(main, -1);
      lua._lua_settop(main, -2);
      return problem;
    },
    close() {
      lua._lua_close(main);
      lua._free(lengthPointer);
      [allocate, host].forEach(lua.removeFunction);
    },
  };
}
