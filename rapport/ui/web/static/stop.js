// STOP goes straight to its route, past the page's own connection, as soon as a finger or Esc is down.
export default {
  template: `<button class="stop" aria-label="STOP" aria-keyshortcuts="Escape" @pointerdown="stop"
    @click="$event.detail || stop()">{{ failed ? "NOT SENT" : "STOP" }}<kbd>Esc</kbd></button>`,
  props: { url: String },
  data: () => ({ failed: false }),
  mounted() {
    addEventListener("keydown", this.onKey, true);
  },
  unmounted() {
    removeEventListener("keydown", this.onKey, true);
  },
  methods: {
    onKey(event) {
      if (event.key === "Escape" && !event.repeat) this.stop();
    },
    async stop() {
      const sent = fetch(this.url, { method: "POST", priority: "high" });
      dispatchEvent(new Event("rapport-stop"));
      this.failed = !(await sent.catch(() => null))?.ok;
    },
  },
};
