package io.tenon.connect.sql.script;

/** The two inputs of a join. */
public enum JoinSide {
  LEFT(0),
  RIGHT(1);

  /** Its index among the join's inputs. Stores hold it too. */
  public final int index;

  JoinSide(int index) {
    this.index = index;
  }

  public JoinSide other() {
    return this == LEFT ? RIGHT : LEFT;
  }
}
