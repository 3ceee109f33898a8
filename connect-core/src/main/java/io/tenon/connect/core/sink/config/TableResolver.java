package io.tenon.connect.core.sink.config;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableDirectory;
import io.tenon.connect.core.table.TableName;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Settles a topic's table where the options leave that to the database.
 *
 * <p>With no {@code table.name.format}, the whole topic names the table wherever it can. Where it
 * cannot, a topic such as Debezium's {@code shop.public.orders} is shortened to its last part.
 * Nobody has then asked for two topics to share a table, so that is refused. The refusal depends on
 * the connector's topics and not on their records, so every task gives the same answer.
 *
 * @param <E> a failure to reach the database
 */
public final class TableResolver<E extends Exception> {
  private final TableRouter router;
  private final boolean creates;
  private final TableDirectory<E> database;

  public TableResolver(SinkOptions options, TableDirectory<E> database) {
    this.router = options.router();
    this.creates = options.autoCreate();
    this.database = database;
  }

  /** The table of a topic that the connector consumes. */
  public TableName tableOf(String topic) throws E {
    TableName whole = router.tableOf(topic);
    TableName shortened = router.shortened(topic);
    if (shortened == null) {
      return whole;
    }
    boolean usable =
        whole.parts().size() > 1
            ? database.hasSchemaOf(whole)
            : creates || database.describe(whole) != null;
    return usable ? whole : shortened;
  }

  /**
   * Throws {@link MisconfigurationException} if another of the topics has the same table, and one
   * of the two has it only by being shortened. It also throws if creating the table could abandon
   * another that the topic has filled.
   *
   * @param name what {@link #tableOf} gave for the topic
   * @param table null if it does not exist yet
   */
  public void requireBeyondDoubt(
      String topic, TableName name, @Nullable Table table, Collection<String> topics) throws E {
    boolean shortened = name.equals(router.shortened(topic));
    for (String other : topics) {
      if (!other.equals(topic) && mayMeet(topic, name, shortened, other)) {
        TableName otherName = tableOf(other);
        if ((shortened || otherName.equals(router.shortened(other)))
            && isSame(name, table, otherName)) {
          throw shared(topic, other, table == null ? name.toString() : table.name());
        }
      }
    }
    if (!shortened) {
      requireNoShorterTable(topic, name, table, topics);
    }
  }

  /**
   * A whole topic becomes usable when its schema is created or, where a table's name may have dots,
   * when {@code auto.create} is turned on. That must not move a topic away from the table that it
   * has had until then.
   */
  private void requireNoShorterTable(
      String topic, TableName name, @Nullable Table table, Collection<String> topics) throws E {
    TableName shorter = router.shortened(topic);
    // Nobody creates a table with dots in its name unless it is meant for the topic.
    boolean meant = table != null && name.parts().size() == 1;
    Table former = shorter == null || meant ? null : database.describe(shorter);
    if (shorter == null || former == null || (table != null && !seemsAbandoned(former, table))) {
      return;
    }
    for (String other : topics) {
      if (mayName(other, shorter)
          && !other.equals(topic)
          && isSame(shorter, former, tableOf(other))) {
        return;
      }
    }
    throw new MisconfigurationException(
        ("the topic " + topic + " may be meant for the existing table " + shorter)
            + (" or for a new table " + name)
            + "; set table.name.format=${table} for the first, or table.name.format=${topic} for"
            + " the second");
  }

  private boolean mayName(String topic, TableName table) {
    TableName shortened = router.shortened(topic);
    return endAlike(table, shortened == null ? router.tableOf(topic) : shortened);
  }

  /** Whether the former table has rows, and the one that would take its place has none. */
  private boolean seemsAbandoned(Table former, Table table) throws E {
    try {
      return !former.name().equals(table.name())
          && database.hasRows(former)
          && !database.hasRows(table);
    } catch (MisconfigurationException unreadable) {
      // A sink that only inserts may read neither, and another user's table was never its own.
      return false;
    }
  }

  /**
   * Whether a topic's records go to this table.
   *
   * @param renamed whether a transform has given the topic, which is then never shortened
   */
  public boolean leadsTo(String topic, boolean renamed, TableName name, Table table) throws E {
    TableName whole = router.tableOf(topic);
    TableName shortened = renamed ? null : router.shortened(topic);
    return (endAlike(name, whole) || (shortened != null && endAlike(name, shortened)))
        && isSame(name, table, renamed ? whole : tableOf(topic));
  }

  /** Rules most topics out without asking the database. */
  private boolean mayMeet(String topic, TableName name, boolean shortened, String other) {
    TableName otherShortened = router.shortened(other);
    if (otherShortened != null) {
      return endAlike(name, otherShortened);
    }
    return shortened && !isBesideTables(other, topic) && endAlike(name, router.tableOf(other));
  }

  /**
   * Beside {@code shop.public.transaction}, Debezium has the topics {@code shop} and {@code
   * shop.transaction}, which fill no table. If such a topic does hold rows, its own check finds the
   * other topic.
   */
  private static boolean isBesideTables(String other, String topic) {
    String prefix = topic.substring(0, topic.lastIndexOf('.', topic.lastIndexOf('.') - 1));
    return other.equals(prefix)
        || other.substring(0, Math.max(0, other.lastIndexOf('.'))).equals(prefix);
  }

  private static boolean endAlike(TableName one, TableName other) {
    return one.table().equalsIgnoreCase(other.table());
  }

  private boolean isSame(TableName name, @Nullable Table table, TableName otherName) throws E {
    if (table == null) {
      return name.toString().equalsIgnoreCase(otherName.toString());
    }
    try {
      Table other = database.describe(otherName);
      return other != null && other.name().equals(table.name());
    } catch (MisconfigurationException ofOtherTopic) {
      // This table could be described, so the other is another. Its own records will report it.
      return false;
    }
  }

  private static MisconfigurationException shared(String topic, String other, String table) {
    List<String> both = Stream.of(topic, other).sorted().toList();
    return new MisconfigurationException(
        "the topics "
            + String.join(" and ", both)
            + " would both be written to "
            + table
            + "; give one of them another table in table.mapping, set"
            + " table.name.format=${schema}_${table} if their schemas differ, or set"
            + " table.name.format=${table} if they are to share it");
  }
}
