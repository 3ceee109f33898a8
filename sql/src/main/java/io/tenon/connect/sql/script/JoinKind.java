package io.tenon.connect.sql.script;

/** Which rows a join gives although they match nothing. */
public enum JoinKind {
  INNER,
  LEFT,
  RIGHT,
  FULL;

  /** Returns whether a row of this side that matches nothing is padded with nulls, and kept. */
  public boolean keeps(JoinSide side) {
    return this == FULL || this == (side == JoinSide.LEFT ? LEFT : RIGHT);
  }

  /** Returns the type of the same join with its sides exchanged. */
  public JoinKind mirrored() {
    return this == LEFT ? RIGHT : this == RIGHT ? LEFT : this;
  }
}
