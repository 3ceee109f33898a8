package io.tenon.connect.sql.tree;

/** A node of the syntax tree. Two nodes are equal if they say the same, wherever they stand. */
public sealed interface Node
    permits Expression, Identifier, SelectItem, SelectStatement, TableReference {
  NodeLocation location();
}
