package io.tenon.connect.transforms.sql;

/** A node of the syntax tree. Two nodes are equal if they say the same, wherever they stand. */
sealed interface Node permits Expression, Identifier, SelectItem, SelectStatement, TableReference {
  NodeLocation location();
}
