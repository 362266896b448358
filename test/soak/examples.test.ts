import { examplesPassOn } from "../testing/examples.js";
import { newestLts } from "../testing/newest-lts.js";

examplesPassOn(await newestLts());
