module.exports = require("./load.cjs")("../dist/proxy/index.js");
