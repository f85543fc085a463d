/** The player's rows of the command table. A tool merges them into its own. */

const SPEEDS = [1, 0.5, 0.25];
const JUMP_FRAMES = 10;

/**
 * @param {import("./player.js").Player} player
 * @returns {Record<string, import("./commands.js").Command>}
 */
export function playerCommands(player) {
  const { settings } = player;
  const onPicture = { group: "Player", enabled: () => player.clip !== null };
  const onVideo = { group: "Player", enabled: () => player.video !== null };
  /** @param {number} frames */
  const step = (frames) => ({ ...onVideo, repeats: true, run: () => player.seek(player.frame + frames) });
  /** @param {"loop" | "zoomed" | "mirrored"} name */
  const toggle = (name) => ({ pressed: () => settings[name], run: () => player.set({ [name]: !settings[name] }) });

  return {
    play: {
      ...onVideo,
      label: "Play or pause",
      keys: ["Space"],
      run: () => {
        if (player.failed) player.retry();
        else if (player.playing) player.pause();
        else player.play();
      },
    },
    replay: {
      ...onVideo,
      label: "Play from the start",
      keys: ["r"],
      run: () => {
        player.seek(0);
        player.play();
      },
    },
    previousFrame: { ...step(-1), label: "Previous frame", keys: ["ArrowLeft", ","] },
    nextFrame: { ...step(1), label: "Next frame", keys: ["ArrowRight", "."] },
    jumpBack: { ...step(-JUMP_FRAMES), label: `${JUMP_FRAMES} frames back`, keys: ["Shift+ArrowLeft"] },
    jumpOn: { ...step(JUMP_FRAMES), label: `${JUMP_FRAMES} frames on`, keys: ["Shift+ArrowRight"] },
    firstFrame: { ...onVideo, label: "First frame", keys: ["Home"], run: () => player.seek(0) },
    lastFrame: { ...onVideo, label: "Last frame", keys: ["End"], run: () => player.seek(player.lastFrame) },
    speed: {
      ...onVideo,
      label: "Slow motion: half, quarter or full speed",
      keys: ["s"],
      pressed: () => settings.speed < 1,
      run: () => player.set({ speed: SPEEDS[(SPEEDS.indexOf(settings.speed) + 1) % SPEEDS.length] }),
    },
    loop: { ...onVideo, ...toggle("loop"), label: "Loop", keys: ["l"] },
    sound: {
      group: "Player",
      label: "Sound",
      keys: ["a"],
      enabled: () => player.clip?.source.has_sound === true,
      pressed: () => player.clip?.source.has_sound === true && !player.silent,
      run: () => player.set({ muted: !player.silent }),
    },
    zoom: { ...onPicture, ...toggle("zoomed"), label: "Zoom on the face", keys: ["z"] },
    mirror: { ...onPicture, ...toggle("mirrored"), label: "Mirror image alongside", keys: ["m"] },
    retry: { group: "Player", label: "Try again", keys: [], run: () => player.retry() },
  };
}
