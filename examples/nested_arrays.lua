-- Records that hold arrays, made from ordinary nested tables. A kernel reverses the inner arrays, the order
-- of the records, or both.
local gpu = require("gpucompute")

local Row = gpu.struct("Row", { { "ar", "int[100]" } })
local Suit = gpu.enum("Suit", { "clubs", "diamonds", "hearts", "spades" })
local Hand = gpu.struct("Hand", { { "ar", gpu.array(Suit, 5) } })

-- Returns a function from a list of records to the reversed list.
local function make_reverser(Record)
  local kernel = gpu.kernel({
    name = "reverse",
    args = {
      { "src", gpu.input(Record) },
      { "dst", gpu.output(Record) },
      { "inner", "bool" },
      { "outer", "bool" },
    },
    body = [[
      uint from = outer ? src.length() - 1 - id : id;
      int last = src[from].ar.length() - 1;
      for (int i = 0; i <= last; i++) dst[id].ar[i] = src[from].ar[inner ? last - i : i];
    ]],
  })
  return function(records, inner, outer)
    local reversed = gpu.buffer(Record, #records)
    kernel(gpu.buffer(Record, records), reversed, inner, outer)
    return reversed:read()
  end
end

local reverse_rows, reverse_hands = make_reverser(Row), make_reverser(Hand)

local rows = {}
for row = 1, 2 do
  rows[row] = { ar = {} }
  for column = 1, 100 do
    rows[row].ar[column] = row * 1000 + column
  end
end

local hands = {
  { ar = { "clubs", "clubs", "diamonds", "hearts", "spades" } },
  { ar = { "hearts", "spades", "spades", "spades", "diamonds" } },
}

for _, case in ipairs({
  { title = "As given", inner = false, outer = false },
  { title = "Inner arrays reversed", inner = true, outer = false },
  { title = "Records reversed", inner = false, outer = true },
  { title = "Both reversed", inner = true, outer = true },
}) do
  print(case.title)
  for _, row in ipairs(reverse_rows(rows, case.inner, case.outer)) do
    print(("  %s ... %s"):format(table.concat(row.ar, " ", 1, 3), table.concat(row.ar, " ", 98, 100)))
  end
  for _, hand in ipairs(reverse_hands(hands, case.inner, case.outer)) do
    print("  " .. table.concat(hand.ar, " "))
  end
end

return { reverse_rows = reverse_rows, reverse_hands = reverse_hands }
