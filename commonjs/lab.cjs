module.exports = require("./load.cjs")("../dist/harness/lab/index.js");
