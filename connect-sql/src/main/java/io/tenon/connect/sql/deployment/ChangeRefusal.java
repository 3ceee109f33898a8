package io.tenon.connect.sql.deployment;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.physical.PlanText;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Says why a statement cannot go on from its state, and how to rebuild it alone. */
final class ChangeRefusal {
  private ChangeRefusal() {}

  /** Throws {@link OptionException} unless the two texts of the statement's state are the same. */
  static void requireSameState(PlanNode.SinkNode sink, List<String> stored, List<String> current) {
    if (stored.equals(current)) {
      return;
    }
    String step =
        Stream.concat(
                stored.stream().filter(line -> !current.contains(line)),
                current.stream().filter(line -> !stored.contains(line)))
            .findFirst()
            .orElse(stored.get(0));
    throw SqlOptions.mistake(
        sink.relation().location(),
        "the statement "
            + sink.statement()
            + " cannot go on from its state, because "
            + cause(step)
            + ". To rebuild it alone, give it a new "
            + (sink.statement().equals(sink.relation().name()) ? "name" : "QUERY_ID")
            + ", and rename the statements that read it too. To rebuild everything, stop the"
            + " connector and reset its offsets");
  }

  /**
   * Throws {@link OptionException} if a statement takes other columns from a stream's topic in the
   * same change in which that stream gets other columns. Its unread records would lack them.
   */
  static void requireSameReads(
      PlanNode.SinkNode sink,
      List<String> stored,
      List<String> current,
      Set<String> reshapedTopics) {
    for (String line : current) {
      String[] words = line.split(" ", 3);
      if (words[0].equals("read") && reshapedTopics.contains(words[1]) && !stored.contains(line)) {
        throw SqlOptions.mistake(
            sink.relation().location(),
            "the statement "
                + sink.statement()
                + " reads the topic "
                + words[1]
                + ", whose unread records have the former columns. First add the new columns there,"
                + " and use them here in a second change. Or give the statement a new name, to"
                + " rebuild it");
      }
    }
  }

  /** Returns whether two texts of a query differ at most in their sources and their joins. */
  static boolean differsOnlyInSharedSteps(List<String> stored, List<String> current) {
    Predicate<String> isOwn =
        line -> line.matches("(?s)(time|filter|select|explode|group|write) .*");
    return stored.stream().filter(isOwn).toList().equals(current.stream().filter(isOwn).toList());
  }

  /** The argument is the first line of {@link PlanText} that differs. */
  private static String cause(String step) {
    String[] words = step.split(" ", 3);
    return switch (words[0]) {
      case "read" ->
          step.contains(" into ")
              ? "the stored rows of the topic "
                  + words[1]
                  + " have other columns, types or settings"
                  + " than it needs. They have only the columns that the script used when they were"
                  + " first read, and those must stay declared"
              : "it no longer reads the topic "
                  + words[1]
                  + " in the same way. Its FROM, a"
                  + " START_FROM or an INSERT INTO a stream that it reads has changed";
      case "time" -> "a TIMESTAMP that it goes by has changed";
      case "group" ->
          "a GROUP BY, a window, a STATE_TTL, or the aggregates or their order have changed";
      case "filter", "select", "explode" ->
          "a WHERE, a HAVING or a select list has changed whose former rows an aggregate or a join"
              + " has stored, and could no longer retract or find by their key";
      case "write" ->
          "its topic, its formats or its key have changed, or the columns of a format that names no"
              + " fields";
      default -> "a join has changed, or the columns that the script takes from it";
    };
  }
}
