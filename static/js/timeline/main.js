import { TimelineTool } from "./tool.js";

const tool = new TimelineTool();
// For tests and benchmarks, which need to know where a frame lies on the screen.
Object.assign(window, { facegold: tool });
await tool.session.start();
