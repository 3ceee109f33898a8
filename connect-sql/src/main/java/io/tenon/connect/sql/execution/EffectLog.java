package io.tenon.connect.sql.execution;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The effects of one input on stores, aggregates and topics. They are applied only when every
 * statement has computed its result, so a bad record is applied nowhere.
 */
public final class EffectLog {
  private final List<Runnable> effects = new ArrayList<>();

  private @Nullable StatementMetrics blamed;

  /**
   * Notes that a statement has found the record bad, unless a later statement has done so first.
   */
  public void blame(StatementMetrics statement) {
    blamed = blamed == null ? statement : blamed;
  }

  /** Returns and forgets the statement that is to blame. If none is, the record was unreadable. */
  public List<StatementMetrics> takeBlamed(List<StatementMetrics> readers) {
    List<StatementMetrics> statements = blamed == null ? readers : List.of(blamed);
    blamed = null;
    return statements;
  }

  /** Adds an effect, which must not be able to find its record bad. */
  public void defer(Runnable effect) {
    effects.add(effect);
  }

  /** Returns a point to which the log can be rolled back. */
  public int savepoint() {
    return effects.size();
  }

  public void rollBackTo(int savepoint) {
    effects.subList(savepoint, effects.size()).clear();
  }

  public void apply() {
    for (int i = 0; i < effects.size(); i++) {
      effects.get(i).run();
    }
    effects.clear();
  }
}
