package io.tenon.connect.core.sink.validation;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.Spelling;
import io.tenon.connect.core.sink.config.ColumnFilter;
import io.tenon.connect.core.sink.config.ColumnFilter.Entry;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.text.Names;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Checks a submitted column filter. An item that matches nothing would leave a column empty, or let
 * a private field through, with no error.
 */
final class ColumnFilterCheck {
  /** What users of Debezium's sources write: patterns, and names after a table or a parent. */
  private static final Pattern NO_PLAIN_NAME = Pattern.compile("|.*[.*|\\\\\\[(^].*");

  private final SinkOptions options;
  private final ColumnFilter filter;
  private final @Nullable List<String> topics;

  /** The topics are null if only the records can tell them. */
  ColumnFilterCheck(SinkOptions options, @Nullable List<String> topics) {
    this.options = options;
    this.filter = options.columns();
    this.topics = topics;
  }

  /** The checks that need no table. Throws {@link OptionException}. */
  void checkLists() {
    for (Entry entry : filter.entries()) {
      if (entry.option() != ColumnFilter.Option.WHITELIST
          && !entry.quoted()
          && NO_PLAIN_NAME.matcher(entry.field()).matches()) {
        throw new OptionException(
            entry.option().key,
            Names.quote(entry.field())
                + " is not a field's plain name. List fields at the top of the row, as field"
                + (entry.option().takesTopics ? " or topic:field" : "")
                + ", with no patterns; put a name in double quotes if it has such characters");
      }
      if (topics != null && topics.stream().noneMatch(entry::isFor)) {
        requireNoTypo(entry, topics);
      }
    }
    for (String topic : topics == null ? List.of("") : topics) {
      ColumnFilter.Fields fields = filter.on(topic);
      checkKey(fields, options.keyFields());
      if (topics != null) {
        requireSomeField(fields, topic);
      }
    }
  }

  /**
   * Checks the items for these topics against their table. Throws {@link OptionException}.
   *
   * @param isOnlyTable whether the sink writes no other table, which an item could be meant for
   */
  void checkTable(Table table, List<Integer> key, List<String> ofTable, boolean isOnlyTable) {
    List<String> columns = table.columnNames();
    for (String topic : ofTable) {
      ColumnFilter.Fields fields = filter.on(topic);
      checkKey(fields, key.stream().map(columns::get).toList());
      for (Entry entry : fields.entries()) {
        if ((isOnlyTable || !entry.topic().isEmpty())
            && columns.stream().noneMatch(entry.field()::equalsIgnoreCase)) {
          checkAbsent(entry, table, fields);
        }
      }
    }
  }

  /**
   * An excluded field usually has no column. But if a column with a similar name is written, the
   * item is probably misspelt.
   */
  private void checkAbsent(Entry entry, Table table, ColumnFilter.Fields fields) {
    String problem = table.name() + " has no column " + Names.quote(entry.field());
    if (entry.option().includes) {
      if (!options.autoEvolve()) {
        throw new OptionException(entry.option().key, problem + "; it has " + table.columnNames());
      }
    } else if (!entry.quoted()) {
      List<String> written = table.columnNames().stream().filter(fields::writes).toList();
      String hint = Spelling.suggestion(entry.field(), written);
      if (!hint.isEmpty()) {
        throw new OptionException(
            entry.option().key, problem + hint + " If not, put the name in double quotes");
      }
    }
  }

  /**
   * Several connectors may share a list, so an item for an unknown topic is refused only if the
   * topic's name looks misspelt.
   */
  private static void requireNoTypo(Entry entry, List<String> topics) {
    String hint =
        topics.stream()
            .filter(topic -> topic.endsWith("." + entry.topic()))
            .findFirst()
            .map(topic -> "; did you mean " + topic + "?")
            .orElse(Spelling.suggestion(entry.topic(), topics));
    if (!hint.isEmpty()) {
      throw new OptionException(
          entry.option().key, "the connector reads no topic " + entry.topic() + hint);
    }
  }

  private static void requireSomeField(ColumnFilter.Fields fields, String topic) {
    for (ColumnFilter.Option list : fields.includeLists()) {
      if (fields.entries().stream().noneMatch(entry -> entry.option() == list)) {
        throw new OptionException(
            list.key,
            "it names no field of the topic " + topic + "; list them as " + topic + ":field");
      }
    }
  }

  private static void checkKey(ColumnFilter.Fields fields, List<String> columns) {
    TableCheck.checkKey(() -> columns.forEach(fields::requireKeyColumn));
  }
}
