import { startRating } from "./tool.js";

await startRating();
