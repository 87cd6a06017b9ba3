// The 3-D view. It loads the scene once, and then moves its bodies as poses come in.
import { CSS2DObject, CSS2DRenderer, GLTFLoader, OrbitControls, THREE } from "nicegui-scene";

const FLOATS = 8; // for each body: position, quaternion, and stretch along its z
const SLOW_FRAME_MS = 55;
const REST_MS = 700;

function inSoftware() {
  const gl = document.createElement("canvas").getContext("webgl2");
  const info = gl?.getExtension("WEBGL_debug_renderer_info");
  return /swiftshader|llvmpipe|software/i.test(info ? gl.getParameter(info.UNMASKED_RENDERER_WEBGL) : "");
}

export default {
  template: `<div class="viewer" role="img" aria-label="The robots in their building">
    <div class="viewer-note" v-if="note">{{ note }}</div></div>`,
  props: { base: String, live: Boolean, rooms: Array, bounds: Array, mark: Array, subject: String },
  data: () => ({ note: "Loading the 3-D view…" }),
  watch: {
    subject() {
      this.aim();
    },
  },
  async mounted() {
    if (this.live) this.connect(); // also with no 3-D, as it tells the server that someone is here
    try {
      await this.build();
      this.note = "";
    } catch (error) {
      this.note = `The 3-D view could not start: ${error.message}`;
    }
  },
  unmounted() {
    this.gone = true;
    this.socket?.close();
    this.resizes?.disconnect();
    this.renderer?.setAnimationLoop(null);
    this.renderer?.dispose();
  },
  methods: {
    connect() {
      if (this.gone) return;
      this.socket = new WebSocket(`${location.origin.replace("http", "ws")}${this.base}/poses`);
      this.socket.binaryType = "arraybuffer";
      this.socket.onmessage = (message) => (this.poses = new Float32Array(message.data));
      this.socket.onclose = () => setTimeout(this.connect, 1000);
    },
    show(poses) {
      this.poses = poses;
    },
    async build() {
      const software = inSoftware();
      this.renderer = new THREE.WebGLRenderer({ antialias: !software });
      this.renderer.outputColorSpace = THREE.LinearSRGBColorSpace; // the colours are already those of a screen
      this.sharp = this.coarse = software ? 1 : Math.min(devicePixelRatio, 2); // pixel ratios, at rest and in motion
      this.labels = new CSS2DRenderer();
      this.labels.domElement.className = "viewer-labels";
      this.$el.prepend(this.renderer.domElement, this.labels.domElement);
      this.scene = (await new GLTFLoader().loadAsync(`${this.base}/scene.glb`)).scene;
      this.dress();
      this.camera = new THREE.PerspectiveCamera(40, 1, 0.1, 500);
      this.camera.up.set(0, 0, 1);
      this.controls = new OrbitControls(this.camera, this.renderer.domElement);
      this.controls.maxPolarAngle = 1.5;
      this.controls.addEventListener("change", () => (this.stale = true));
      this.resizes = new ResizeObserver(this.resize);
      this.resizes.observe(this.$el);
      this.resize();
      this.aim();
      this.$el.frames = this.slow = 0;
      if (!this.gone) this.renderer.setAnimationLoop(this.draw);
    },
    dress() {
      const painted = new THREE.MeshBasicMaterial({ vertexColors: true });
      const lit = new THREE.MeshLambertMaterial({ vertexColors: true });
      this.bodies = [];
      this.scene.traverse((node) => {
        if (!node.isMesh) return;
        const [kind, number] = node.name.split("-");
        node.material = kind === "body" ? lit : painted;
        if (kind !== "body") return;
        node.geometry.computeVertexNormals();
        this.bodies[number] = node;
      });
      const light = new THREE.HemisphereLight(0xffffff, 0x555566, 3.6);
      light.position.set(0.4, -0.6, 1);
      this.scene.add(light);
      this.renderer.setClearColor(new THREE.Color().setRGB(0.91, 0.93, 0.95, THREE.LinearSRGBColorSpace));
      for (const [name, x, y] of this.rooms) {
        const label = new CSS2DObject(Object.assign(document.createElement("span"), { textContent: name }));
        label.position.set(x, y, 0);
        this.scene.add(label);
      }
    },
    resize() {
      const { clientWidth: width, clientHeight: height } = this.$el;
      if (!width || !height) return;
      this.renderer.setSize(width, height, false);
      this.labels.setSize(width, height);
      this.camera.aspect = width / height;
      this.camera.updateProjectionMatrix();
      this.stale = true;
    },
    aim() {
      if (!this.controls) return;
      const [x0, y0, x1, y1] = this.bounds;
      const [x, y, yaw] = this.mark;
      const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
      const span = Math.max((x1 - x0) / this.camera.aspect, 0.9 * (y1 - y0));
      const [target, offset] = {
        robot: [this.bodies[0].position.clone().setZ(0.5).toArray(), [-0.5, -2.7, 1.9]],
        humanoid: [[x + 0.65 * cos, y + 0.65 * sin, 0.8], [3 * sin + 0.8 * cos, -3 * cos + 0.8 * sin, 1.1]],
        building: [[(x0 + x1) / 2, (y0 + y1) / 2 - 0.04 * span, 0], [0, -0.85 * span, 1.45 * span]],
      }[this.subject];
      this.controls.target.fromArray(target);
      this.camera.position.fromArray(offset).add(this.controls.target);
      this.controls.update();
      this.stale = true;
    },
    place(poses) {
      this.bodies.forEach((body, number) => {
        body.position.fromArray(poses, FLOATS * number);
        body.quaternion.fromArray(poses, FLOATS * number + 3);
        body.scale.z = poses[FLOATS * number + 7];
      });
      if (this.subject !== "robot") return;
      const behind = this.bodies[0].position.clone().sub(this.controls.target).setZ(0);
      if (this.$el.frames && this.live) behind.multiplyScalar(0.2); // so that the camera does not sway with the trot
      this.controls.target.add(behind);
      this.camera.position.add(behind);
    },
    draw(time) {
      const fresh = this.poses !== this.shown;
      const resting = !(fresh || this.stale);
      const ratio = resting ? this.sharp : this.coarse;
      if (!this.poses || (resting && (time - this.drawn < REST_MS || this.renderer.getPixelRatio() === ratio))) return;
      if (this.renderer.getPixelRatio() !== ratio) this.renderer.setPixelRatio(ratio);
      if (fresh) this.place((this.shown = this.poses));
      this.renderer.render(this.scene, this.camera);
      this.labels.render(this.scene, this.camera);
      this.stale = false;
      this.$el.frames += fresh;
      this.keepPace(time);
    },
    // On a machine that cannot keep up, a coarser picture is better than a jerky one.
    keepPace(time) {
      const took = time - this.drawn;
      this.drawn = time;
      this.slow = Math.max(0, this.slow + (took > SLOW_FRAME_MS && took < REST_MS ? 1 : -1));
      if (this.slow < 12 || this.coarse <= 0.6) return;
      this.coarse *= 0.75;
      this.slow = 0;
    },
  },
};
