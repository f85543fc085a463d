import { startEditor } from "./tool.js";

await startEditor();
