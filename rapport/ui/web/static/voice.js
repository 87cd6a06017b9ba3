// The microphone and the loudspeaker. Samples go out as they come, so no browser's recording format matters.
const WORKLET = `registerProcessor("capture", class extends AudioWorkletProcessor {
  block = new Int16Array(2048); filled = 0;
  process([[samples]]) {
    for (const sample of samples ?? []) {
      this.block[this.filled++] = 32767 * Math.max(-1, Math.min(1, sample));
      if (this.filled === this.block.length) { this.port.postMessage(this.block); this.filled = 0; }
    }
    return true;
  }
});`;
const RELEASE_MS = 150; // people let go a moment before their last sound has arrived
const PROBLEMS = {
  NotAllowedError: "The microphone is blocked. Allow it in this site's settings, and try again.",
  NotFoundError: "No microphone was found.",
  NotReadableError: "Another program is using the microphone.",
};

export default {
  template: `<div class="voice"><div class="voice-row">
      <button v-if="listens" class="talk" :class="{ held: mode === 'push' }" :disabled="mode === 'free'"
        @pointerdown="press" @pointerup="release" @pointercancel="release" @contextmenu.prevent @blur="release"
        @keydown.space.enter.prevent="$event.repeat || press($event)" @keyup.space.enter="release">
        <q-icon name="mic" size="20px" /> Hold to talk
        <span class="level" :style="{ transform: 'scaleX(' + level + ')' }"></span></button>
      <q-toggle v-if="listens && !check" dense label="Hands-free" :model-value="mode === 'free'" @update:model-value="free" />
      <q-toggle v-if="optional" dense label="Speak" :model-value="aloud" @update:model-value="choose" />
    </div><div class="muted" role="status">{{ status }}</div></div>`,
  props: { base: String, listens: Boolean, speaks: Boolean, optional: Boolean, check: Boolean },
  data: () => ({ mode: "off", level: 0, status: "", aloud: false }),
  mounted() {
    this.queue = [];
    this.aloud = this.optional ? sessionStorage.aloud === "true" : this.speaks;
    addEventListener("rapport-stop", this.hush);
    addEventListener("pointerdown", this.wake);
    addEventListener("keydown", this.wake);
    if (this.listens && !this.check && sessionStorage.free === "true") this.free(true);
  },
  unmounted() {
    removeEventListener("rapport-stop", this.hush);
    removeEventListener("pointerdown", this.wake);
    removeEventListener("keydown", this.wake);
    this.hush();
    this.socket?.close();
    this.stream?.getTracks().forEach((track) => track.stop());
    this.context?.close();
  },
  methods: {
    // Browsers start sound only after a touch or a key.
    wake() {
      if (this.aloud || this.context) this.audio().resume();
    },
    audio() {
      return (this.context ??= new AudioContext());
    },
    line() {
      return (this.opened ??= new Promise((resolve, reject) => {
        this.socket = new WebSocket(`${location.origin.replace("http", "ws")}${this.base}/voice`);
        this.socket.onopen = resolve;
        this.socket.onmessage = (message) => this.receive(JSON.parse(message.data));
        this.socket.onclose = () => {
          if (this.mode !== "off") this.status = "The microphone's connection was lost.";
          [this.opened, this.ready, this.mode] = [null, false, "off"];
          reject(new Error("The server cannot be reached."));
        };
      }));
    },
    tell(mode = this.mode) {
      this.mode = mode;
      const state = { mode, rate: this.audio().sampleRate, playing: this.playing?.id };
      if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(state));
    },
    receive({ ready, interrupt, status, heard }) {
      if (ready) this.onReady?.((this.ready = true));
      if (interrupt) this.hush();
      if (heard) this.$emit("heard");
      if (status === undefined) return;
      this.status = status;
      if (!this.ready) this.onReady?.(false);
    },
    async open() {
      try {
        if (!navigator.mediaDevices) throw new Error("Browsers allow the microphone only on localhost or HTTPS.");
        this.audio().resume();
        await (this.capturing ??= this.capture());
        await this.line();
        if (this.ready) return true;
        this.status = "Loading speech recognition…";
        this.tell("idle");
        if (await new Promise((resolve) => (this.onReady = resolve))) this.status = "";
        else this.tell("off");
        return this.ready;
      } catch (error) {
        this.capturing = this.stream && this.capturing;
        this.status = PROBLEMS[error.name] ?? error.message;
        return false;
      }
    },
    async capture() {
      const context = this.audio();
      const audio = { echoCancellation: true, noiseSuppression: false, channelCount: 1 };
      this.stream = await navigator.mediaDevices.getUserMedia({ audio });
      await context.audioWorklet.addModule(URL.createObjectURL(new Blob([WORKLET], { type: "text/javascript" })));
      const node = new AudioWorkletNode(context, "capture");
      node.port.onmessage = ({ data }) => {
        const sending = this.mode === "push" || this.mode === "free";
        const peak = sending ? Math.max(...data) / 32767 : 0;
        this.level = Math.round(10 * Math.sqrt(Math.max(peak, 0))) / 10;
        if (sending) this.socket.send(data);
      };
      context.createMediaStreamSource(this.stream).connect(node).connect(context.destination);
    },
    async press(event) {
      if (this.mode === "free") return;
      if (event.pointerId !== undefined) event.currentTarget.setPointerCapture(event.pointerId);
      clearTimeout(this.releasing);
      this.pressed = true;
      this.hush();
      if (!(await this.open())) return;
      this.status = this.pressed ? "Listening…" : "Ready. Hold the button while you speak.";
      if (this.pressed) this.tell("push");
    },
    release() {
      if (!this.pressed) return;
      this.pressed = false;
      this.releasing = setTimeout(() => {
        if (this.mode !== "push") return;
        this.status = "…";
        this.tell("idle");
        this.next();
      }, RELEASE_MS);
    },
    async free(on) {
      sessionStorage.free = on;
      if (!(await this.open())) return;
      this.tell(on ? "free" : "idle");
      this.status = on && this.context.state !== "running" ? "Touch the page to start the microphone." : "";
    },
    choose(aloud) {
      sessionStorage.aloud = this.aloud = aloud;
      this.wake();
      if (!aloud) this.hush();
    },
    speak(id) {
      if (!this.aloud) return;
      this.queue.push(id);
      this.next();
    },
    async next() {
      if (this.reply || this.mode === "push" || !this.queue.length) return;
      const reply = (this.reply = { id: this.queue.shift() });
      try {
        const [response] = await Promise.all([fetch(`${this.base}/speech/${reply.id}`), this.line()]);
        if (!response.ok) throw new Error((await response.json()).detail);
        const buffer = await this.audio().decodeAudioData(await response.arrayBuffer());
        if (this.reply !== reply) return;
        reply.source = new AudioBufferSourceNode(this.context, { buffer });
        reply.source.connect(this.context.destination);
        this.playing = reply;
        this.tell();
        await new Promise((resolve) => {
          reply.source.onended = resolve;
          reply.source.start();
        });
      } catch (error) {
        this.status = error.message;
      }
      if (this.reply !== reply) return;
      this.reply = this.playing = null;
      this.tell();
      this.next();
    },
    hush() {
      const playing = this.playing;
      this.queue = [];
      this.reply = this.playing = null;
      playing?.source.stop();
      if (playing) this.tell();
    },
  },
};
