#pragma once

#include "sim/compute/kernel.inl"

BEGIN_SHARED

KERNEL(number_rows, uint first, GLOBAL uint* body_of_row) {
  TAKE_ITEM(i);
  body_of_row[first + i] = first + i;
}

KERNEL(find_rows, GLOBAL const uint* body_of_row, GLOBAL uint* row_of_body) {
  TAKE_ITEM(row);
  row_of_body[body_of_row[row]] = row;
}

KERNEL(gather_rows, GLOBAL const uint* rows, uint words, GLOBAL const uint* from, GLOBAL uint* to) {
  TAKE_ITEM(i);
  const ulong row = rows[i];
  for (uint word = 0; word < words; ++word) to[(ulong)i * words + word] = from[row * words + word];
}

KERNEL(move_packed, GLOBAL const uint* rows, uint words, GLOBAL uint* column, uint offset, uint stride,
       GLOBAL uint* packed, uint packs) {
  TAKE_ITEM(i);
  GLOBAL uint* in_column = column + (ulong)rows[i] * words;
  GLOBAL uint* in_packed = packed + ((ulong)i * stride + offset);
  for (uint word = 0; word < words; ++word)
    (packs ? in_packed : in_column)[word] = (packs ? in_column : in_packed)[word];
}

KERNEL(move_bodies, GLOBAL const uint* bodies, GLOBAL const uint* row_of_body, uint words, GLOBAL uint* column,
       GLOBAL uint* listed, uint reads) {
  TAKE_ITEM(i);
  GLOBAL uint* in_column = column + (ulong)row_of_body[bodies[i]] * words;
  GLOBAL uint* in_list = listed + (ulong)i * words;
  for (uint word = 0; word < words; ++word) (reads ? in_list : in_column)[word] = (reads ? in_column : in_list)[word];
}

KERNEL(flag_all, GLOBAL uint* flags) {
  TAKE_ITEM(row);
  flags[row] = 1;
}

KERNEL(clear_flags, GLOBAL const uint* bodies, GLOBAL const uint* row_of_body, GLOBAL uint* flags) {
  TAKE_ITEM(i);
  flags[row_of_body[bodies[i]]] = 0;
}

// Ready for a scan, which takes one item more for the total. Without `rows` it goes by row.
KERNEL(count_flags, GLOBAL const uint* flags, GLOBAL const uint* rows, GLOBAL uint* ones) {
  TAKE_ITEM(i);
  ones[i] = i + 1 < items && flags[rows ? rows[i] : i] != 0 ? 1 : 0;
}

KERNEL(list_flagged, GLOBAL const uint* ranks, GLOBAL uint* rows) {
  TAKE_ITEM(row);
  if (ranks[row + 1] > ranks[row]) rows[ranks[row]] = row;
}

KERNEL(renumber, GLOBAL const uint* numbers, GLOBAL uint* body_of_row) {
  TAKE_ITEM(row);
  body_of_row[row] = numbers[body_of_row[row]];
}

END_SHARED
