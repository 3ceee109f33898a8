package io.tenon.connect.core.progress;

import static java.util.stream.Collectors.joining;

import java.util.List;

/**
 * Why work waits, in words for the log. Each reason has a factory here. No reason holds the text of
 * a statement or a value.
 *
 * @param conclusive false if the failure of the last try, if there was one, explains the wait
 *     better
 */
public record WaitReason(String text, boolean conclusive) {
  private static final int MAX_BLOCKERS = 5;

  /** The {@code lock} is a phrase such as "a row lock". There must be a blocker. */
  public static WaitReason lock(String lock, List<Blocker> blockers) {
    return new WaitReason(
        lock
            + ", blocked by "
            + blockers.stream().limit(MAX_BLOCKERS).map(Blocker::describe).collect(joining(", "))
            + (blockers.size() > MAX_BLOCKERS ? " and others" : ""),
        true);
  }

  /** The {@code remedy} says what would make the database name the lock's holder. */
  public static WaitReason lockOfUnknownSession(String lock, String remedy) {
    return new WaitReason(lock + ", whose holder the server does not show; " + remedy, true);
  }

  public static WaitReason unreachable(String detail) {
    return new WaitReason("an unreachable server: " + detail, true);
  }

  public static WaitReason slowStatement(String detail) {
    return new WaitReason("a slow statement: " + detail, false);
  }

  public static WaitReason slowStage() {
    return new WaitReason("a stage, such as a lookup, that has not returned", false);
  }

  public static WaitReason deadLetters() {
    return new WaitReason("a bad record that has not yet reached the dead-letter queue", true);
  }

  public static WaitReason oldKey(String create) {
    return new WaitReason(
        "a new key at " + create + ", and the old key's partition has not been written that far",
        true);
  }

  public static WaitReason question(String question) {
    return new WaitReason("a schema change in doubt: " + question, true);
  }

  public static WaitReason foreignKey(String detail) {
    return new WaitReason("a foreign key: " + detail, true);
  }

  public static WaitReason unknown(String detail) {
    return new WaitReason("not known: " + detail, false);
  }

  static WaitReason outage(String problem) {
    return new WaitReason("an outage: " + problem, true);
  }
}
