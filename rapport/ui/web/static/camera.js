// The robot's camera. The next picture is asked for once the last has come, and only while it can be seen.
const PAUSE_MS = 500;

export default {
  template: `<div class="camera"><img v-if="picture" :src="picture" alt="What the robot's camera sees, with masks">
    <div class="muted" v-else>{{ note }}</div></div>`,
  props: { url: String, moving: Boolean },
  data: () => ({ picture: "", note: "Starting the camera…" }),
  async mounted() {
    let shown = -Infinity;
    while (!this.gone) {
      const due = this.moving || performance.now() - shown > 6 * PAUSE_MS;
      if (due && !document.hidden) {
        await this.refresh().catch(() => {});
        shown = this.moving ? -Infinity : performance.now();
      }
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
  },
  unmounted() {
    this.gone = true;
  },
  methods: {
    async refresh() {
      const response = await fetch(this.url);
      const old = this.picture;
      this.picture = response.ok ? URL.createObjectURL(await response.blob()) : "";
      if (!response.ok) this.note = (await response.json()).detail;
      URL.revokeObjectURL(old);
    },
  },
};
