import { stat } from "node:fs/promises";

let balance: number = 100;

async function deposit(amount: number): Promise<void> {
  const seen = balance;
  await stat("example.txt");
  balance = seen + amount;
  console.log(`+${amount} makes ${balance}`);
}

deposit(10);
deposit(20);
