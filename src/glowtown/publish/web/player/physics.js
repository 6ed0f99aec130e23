// Rapier for physics/web_rapier.py. Every loop over bodies is here, because a call from Python costs far more.

const FIXTURES = 1; // every entity that isn't dynamic
const SCENERY = 2, DYNAMIC = 4, LININGS = 8, ENTITIES = FIXTURES | DYNAMIC, EVERYTHING = 0xffff;
const LEVEL_METRES = 0.005; // contact points within this of the deepest are averaged, which gives the middle of a face
const MOTOR_GAIN = 1e4; // so stiff that only its torque limits it
const STILL = { x: 0, y: 0, z: 0 };

const vector = ([x, y, z]) => ({ x, y, z });
const rotation = ([, , , x, y, z, w]) => ({ x, y, z, w });
const list = ({ x, y, z }) => [x, y, z];
const dot = (a, b) => a.x * b.x + a.y * b.y + a.z * b.z;
const groups = (member, of) => ((member << 16) | of) >>> 0;

/** If its files were left for later, Rapier starts when the first world is made, and waits for them then. */
export function load(files) {
  let rapier = files instanceof Map ? start(files) : undefined;
  return { makeWorld: (skin, step, slope, margin) => new World((rapier ??= start(files)), { skin, step, slope }, margin) };
}

function start(files) {
  const rapier = {};
  const instantiate = (wasm, imports) => ({ instance: new WebAssembly.Instance(new WebAssembly.Module(wasm), imports) });
  new Function("exports", "instantiate", new TextDecoder().decode(files.get("rapier.js")))(rapier, instantiate);
  rapier.init(files.get("rapier.wasm"));
  return rapier;
}

class World {
  constructor(rapier, character, meshMargin) {
    Object.assign(this, { rapier, character, meshMargin });
    this.clear();
  }

  clear() {
    this.world?.free();
    this.events?.free();
    this.world = new this.rapier.World({ ...STILL });
    this.events = new this.rapier.EventQueue(true);
    this.controllers = [this.makeController(false), this.makeController(true)];
    this.made = 0;
    this.bodies = new Map();
    this.joints = new Map();
    this.owners = new Map(); // by a collider's handle
    this.removed = []; // they keep their owners for the next step, which reports the end of their contacts
    this.unindexed = new Set(); // bodies that Rapier's queries won't find in the right place until the next step
    this.reporters = new Set();
    this.moving = [];
    this.staged = [];
  }

  call(method, text) {
    return JSON.stringify(this[method](...JSON.parse(text)) ?? null);
  }

  // Copies a NumPy array for the next call.
  stage(array) {
    const buffer = array.getBuffer();
    this.staged.push(buffer.data.slice());
    buffer.release();
  }

  setGravity(gravity) {
    this.world.gravity = vector(gravity);
    for (const body of this.bodies.values()) body.wakeUp();
  }

  addBody(body) {
    const { RigidBodyDesc } = this.rapier, id = ++this.made;
    const type = { dynamic: "dynamic", static: "fixed", trigger: "fixed" }[body.kind] ?? "kinematicPositionBased";
    const description = RigidBodyDesc[type]().setTranslation(...body.pose.slice(0, 3)).setRotation(rotation(body.pose));
    description.setLinearDamping(body.drag).setAngularDamping(body.drag).setCcdEnabled(body.bullet);
    if (body.upright) description.lockRotations();
    const rigid = this.world.createRigidBody(description);
    rigid.userData = { id, dynamic: body.kind === "dynamic", solid: body.kind !== "trigger" && !body.scenery };
    for (const shape of body.shapes) {
      this.owners.set(this.world.createCollider(this.describe(body, shape), rigid).handle, id);
    }
    if (body.kind === "dynamic") rigid.recomputeMassPropertiesFromColliders();
    if (body.reports && body.kind !== "trigger") this.reporters.add(id);
    this.bodies.set(id, rigid);
    this.unindexed.add(id);
    return id;
  }

  surface(shape, friction, bounce, oneSided) {
    const { CoefficientCombineRule, ColliderDesc, TriMeshFlags } = this.rapier;
    const [x, y, z] = shape.size.map((length) => length / 2), next = () => this.staged.shift();
    const edges = oneSided ? TriMeshFlags.FIX_INTERNAL_EDGES : TriMeshFlags.FIX_INTERNAL_EDGES_TWO_SIDED;
    const collider = {
      box: () => ColliderDesc.cuboid(x, y, z),
      sphere: () => ColliderDesc.ball(x),
      capsule: () => ColliderDesc.capsule(y - x, x),
      cylinder: () => ColliderDesc.cylinder(y, x),
      convex: () => ColliderDesc.convexHull(next()),
      mesh: () => ColliderDesc.trimesh(next(), next(), edges).setContactSkin(this.meshMargin),
    }[shape.kind]();
    collider.setTranslation(...shape.centre).setFriction(friction);
    return collider.setRestitution(bounce).setRestitutionCombineRule(CoefficientCombineRule.Max);
  }

  describe(body, shape) {
    const { ActiveCollisionTypes: Types, ActiveEvents } = this.rapier;
    const collider = this.surface(shape, body.friction, body.bounce, body.scenery).setMass(body.mass / body.shapes.length);
    collider.setCollisionGroups(groups(body.scenery ? SCENERY : body.kind === "dynamic" ? DYNAMIC : FIXTURES, EVERYTHING));
    if (body.kind === "character") collider.setActiveCollisionTypes(Types.DYNAMIC_KINEMATIC | Types.KINEMATIC_KINEMATIC);
    if (body.kind === "trigger") collider.setSensor(true).setActiveCollisionTypes(Types.DYNAMIC_FIXED | Types.KINEMATIC_FIXED);
    return body.reports ? collider.setActiveEvents(ActiveEvents.COLLISION_EVENTS) : collider;
  }

  setLining(id, shapes) {
    const body = this.bodies.get(id), [own, ...old] = collidersOf(body);
    for (const collider of old) {
      this.removed.push(collider.handle);
      this.world.removeCollider(collider, true);
    }
    own.setCollisionGroups(groups(FIXTURES, shapes ? FIXTURES | SCENERY : EVERYTHING));
    for (const shape of shapes ?? []) {
      const collider = this.surface(shape, own.friction(), own.restitution(), true);
      collider.setActiveEvents(own.activeEvents()).setCollisionGroups(groups(LININGS, DYNAMIC));
      this.owners.set(this.world.createCollider(collider, body).handle, id);
    }
  }

  removeBody(id) {
    const body = this.bodies.get(id);
    for (const collider of collidersOf(body)) this.removed.push(collider.handle);
    for (const each of [this.bodies, this.unindexed, this.reporters]) each.delete(id);
    this.world.removeRigidBody(body);
  }

  // The staged array has eight numbers for each body: its id and its pose.
  place(glide) {
    const rows = this.staged.shift();
    for (let at = 0; at < rows.length; at += 8) {
      const id = rows[at], body = this.bodies.get(id), pose = rows.subarray(at + 1, at + 8);
      if (glide) {
        body.setNextKinematicTranslation(vector(pose));
        body.setNextKinematicRotation(rotation(pose));
      } else {
        body.setTranslation(vector(pose), true);
        body.setRotation(rotation(pose), true);
        this.unindexed.add(id);
      }
      body.wakeUp();
      this.moving.push(id);
    }
  }

  motion(id) {
    const body = this.bodies.get(id);
    return [list(body.linvel()), list(body.angvel()), body.isSleeping()];
  }

  setMotion(id, velocity, spin) {
    this.bodies.get(id).setLinvel(vector(velocity), true);
    this.bodies.get(id).setAngvel(vector(spin), true);
    this.moving.push(id);
  }

  push(id, impulse, at) {
    if (at) this.bodies.get(id).applyImpulseAtPoint(vector(impulse), vector(at), true);
    else this.bodies.get(id).applyImpulse(vector(impulse), true);
    this.moving.push(id);
  }

  addJoint(first, second, wanted) {
    const { JointData } = this.rapier, unturned = { ...STILL, w: 1 };
    const data = wanted.kind === "hinge"
      ? JointData.revolute(STILL, STILL, vector([1, 0, 0]))
      : JointData.fixed(STILL, unturned, STILL, unturned);
    const joint = this.world.createImpulseJoint(data, this.bodies.get(first), this.bodies.get(second), true);
    joint.setLocalFrame1(vector(wanted.first_frame), rotation(wanted.first_frame));
    joint.setLocalFrame2(vector(wanted.second_frame), rotation(wanted.second_frame));
    joint.setContactsEnabled(false);
    if (wanted.limits) joint.setLimits(...wanted.limits);
    if (wanted.motor_torque) {
      joint.configureMotorVelocity(wanted.motor_speed, MOTOR_GAIN);
      joint.setMotorMaxForce(wanted.motor_torque);
    }
    this.joints.set(++this.made, joint);
    return this.made;
  }

  removeJoint(id) {
    this.world.removeImpulseJoint(this.joints.get(id), true);
    this.joints.delete(id);
  }

  makeController(level) {
    const { skin, step, slope } = this.character, controller = this.world.createCharacterController(skin);
    controller.setMaxSlopeClimbAngle(level ? 0 : slope);
    controller.setMinSlopeSlideAngle(slope);
    if (level) {
      controller.disableAutostep();
      controller.disableSnapToGround();
    } else {
      controller.enableAutostep(step, 0.1, false);
      controller.enableSnapToGround(step);
    }
    return controller;
  }

  overlaps(id) {
    const own = this.bodies.get(id).collider(0), others = [], found = [];
    this.world.contactPairsWith(own, (other) => void others.push(other));
    for (const other of others) {
      this.world.contactPair(own, other, (manifold, flipped) => {
        const depth = Math.max(...Array.from({ length: manifold.numContacts() }, (_, index) => -manifold.contactDist(index)));
        const wayOut = list(manifold.normal()).map((part) => (flipped ? part : -part));
        if (depth > -this.character.skin) found.push([this.owners.get(other.handle), wayOut, depth]);
      });
    }
    return found;
  }

  moveCharacter(id, move, level, ignore) {
    const body = this.bodies.get(id), collider = body.collider(0), controller = this.controllers[+level];
    const obstacles = groups(EVERYTHING, level ? ENTITIES : ENTITIES | SCENERY);
    const heeded = ignore.length ? ({ handle }) => !ignore.includes(this.owners.get(handle)) : undefined;
    // Rapier moves a collider to its body only in a step. The next character to move must find it there too.
    const offset = list(collider.translationWrtParent());
    const follow = () => collider.setTranslation(vector(list(body.translation()).map((value, axis) => value + offset[axis])));
    follow();
    this.world.timestep = 0; // or Rapier would carry it along with a platform, which it does unevenly
    controller.computeColliderMovement(collider, vector(move), this.rapier.QueryFilterFlags.EXCLUDE_SENSORS, obstacles, heeded);
    const moved = list(controller.computedMovement()), met = [];
    if (level) moved[1] = 0;
    for (let index = 0; index < controller.numComputedCollisions(); index++) {
      const hit = controller.computedCollision(index);
      met.push([this.owners.get(hit.collider.handle), list(hit.normal1), list(hit.witness1)]);
    }
    body.setTranslation(vector(list(body.translation()).map((value, axis) => value + moved[axis])), true);
    follow();
    this.unindexed.add(id);
    return [moved, controller.computedGrounded(), met];
  }

  sweep(id, start, move, only, ignore) {
    const body = this.bodies.get(id), collider = body.collider(0), turn = body.rotation();
    const heeded = ({ handle }) => (only === null ? !ignore.includes(this.owners.get(handle)) : this.owners.get(handle) === only);
    const hit = this.world.castShape(
      vector(toWorld(vector(start), turn, collider.translationWrtParent())), turn, vector(move), collider.shape, 0, 1, false,
      this.rapier.QueryFilterFlags.EXCLUDE_SENSORS, collider.collisionGroups(), null, body, heeded,
    );
    return hit && [this.owners.get(hit.collider.handle), hit.time_of_impact, list(hit.witness1), list(hit.normal1)];
  }

  raycast(origin, direction, reach, ignore) {
    const ray = new this.rapier.Ray(vector(origin), vector(direction));
    const wanted = ({ handle }) => !ignore.includes(this.owners.get(handle)) && !this.unindexed.has(this.owners.get(handle));
    const found = this.world.castRayAndGetNormal(
      ray, reach, true, this.rapier.QueryFilterFlags.EXCLUDE_SENSORS, groups(EVERYTHING, ENTITIES), null, null, wanted,
    );
    let best = found && [this.owners.get(found.collider.handle), found.timeOfImpact, list(found.normal)];
    if (this.unindexed.size) this.world.propagateModifiedBodyPositionsToColliders();
    for (const id of this.unindexed) {
      const body = this.bodies.get(id);
      if (!body.userData.solid || ignore.includes(id)) continue;
      for (const collider of collidersOf(body)) {
        if (collider.collisionGroups() >>> 16 === LININGS) continue;
        const hit = collider.castRayAndGetNormal(ray, best ? best[1] : reach, true);
        if (hit) best = [id, hit.timeOfImpact, list(hit.normal)];
      }
    }
    return best;
  }

  // Returns the contacts. `awake` then has the poses.
  step(seconds) {
    const before = new Map(), events = [];
    if (this.reporters.size) for (const id of this.moving) before.set(id, this.bodies.get(id)?.linvel());
    this.world.timestep = seconds;
    this.world.step(this.events);
    this.unindexed.clear();
    this.events.drainCollisionEvents((...event) => events.push(event));
    const contacts = events.map((event) => this.contact(before, ...event));
    for (const handle of this.removed.splice(0)) this.owners.delete(handle);
    this.moving = [];
    this.world.forEachActiveRigidBody(({ userData }) => void (userData.dynamic && this.moving.push(userData.id)));
    return contacts;
  }

  contact(velocities, firstHandle, secondHandle, began) {
    const first = this.owners.get(firstHandle), second = this.owners.get(secondHandle);
    const a = velocities.get(first) ?? STILL, b = velocities.get(second) ?? STILL;
    // The step has moved them since they met, so the point is taken on the slower one.
    const onFirst = dot(a, a) < dot(b, b), touches = [];
    if (began) {
      this.world.narrowPhase.contactPair(firstHandle, secondHandle, this.world.bodies, (manifold, flipped) => {
        const normal = vector(list(manifold.normal()).map((part) => (flipped ? part : -part)));
        for (let index = 0; index < manifold.numContacts(); index++) {
          const point = onFirst === flipped ? manifold.localContactPoint2(index) : manifold.localContactPoint1(index);
          touches.push({ point, normal, gap: manifold.contactDist(index) });
        }
      });
    }
    if (!touches.length) return [first, second, began, 0, list(STILL), list(STILL)];
    const speed = touches.reduce((most, { normal }) => Math.max(most, Math.abs(dot(a, normal) - dot(b, normal)) || 0), 0);
    const deepest = touches.reduce((best, touch) => (touch.gap < best.gap ? touch : best));
    const level = touches.filter(({ gap }) => gap <= deepest.gap + LEVEL_METRES);
    const local = vector(["x", "y", "z"].map((axis) => level.reduce((sum, { point }) => sum + point[axis], 0) / level.length));
    const collider = this.world.getCollider(onFirst ? firstHandle : secondHandle);
    return [first, second, true, speed, toWorld(collider.translation(), collider.rotation(), local), list(deepest.normal)];
  }

  awake() {
    const rows = new Float64Array(this.moving.length * 8), at = { ...STILL }, turn = { ...STILL, w: 1 };
    this.moving.forEach((id, row) => {
      const body = this.bodies.get(id);
      body.translation(at);
      body.rotation(turn);
      rows.set([id, at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w], row * 8);
    });
    return rows;
  }
}

function toWorld(origin, turn, point) {
  const cross = (a, b) => ({ x: a.y * b.z - a.z * b.y, y: a.z * b.x - a.x * b.z, z: a.x * b.y - a.y * b.x });
  const once = cross(turn, point), twice = cross(turn, once);
  return ["x", "y", "z"].map((axis) => origin[axis] + point[axis] + 2 * (turn.w * once[axis] + twice[axis]));
}

function collidersOf(body) {
  return Array.from({ length: body.numColliders() }, (_, index) => body.collider(index));
}
