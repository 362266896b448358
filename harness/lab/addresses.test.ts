import { expect, test } from "vitest";
import { AddressPool, planAddresses } from "./addresses.js";

test("the ranges lie apart within the subnet", () => {
  expect(planAddresses("198.19.240.0/20")).toMatchObject({
    gateway: "198.19.240.2",
    proxies: "198.19.242.0/23",
    nodes: "198.19.244.0/22",
    hosts: "198.19.248.0/21",
  });
});

test("an address that was given back is used last, and an empty pool names the remedy", () => {
  const pool = new AddressPool("198.18.2.0/30");
  pool.giveBack([{ address: pool.take() }]);
  expect([pool.take(), pool.take(), pool.take()]).toEqual(["198.18.2.2", "198.18.2.3", "198.18.2.1"]);
  expect(() => pool.take()).toThrow("--concurrency");
});
