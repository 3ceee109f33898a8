package io.tenon.connect.core.sink.config;

import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.text.QuotedText;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/**
 * Which fields of a row a sink writes. A field is written if every list that is set allows it.
 * Names match in any letter case, as columns do.
 */
public final class ColumnFilter {
  /** The options, in the spellings of Confluent's and Debezium's sinks. */
  public enum Option {
    WHITELIST("fields.whitelist", true, false),
    BLACKLIST("fields.blacklist", false, false),
    INCLUDE("field.include.list", true, true),
    EXCLUDE("field.exclude.list", false, true);

    public final String key;
    public final boolean includes;
    public final boolean takesTopics;

    Option(String key, boolean includes, boolean takesTopics) {
      this.key = key;
      this.includes = includes;
      this.takesTopics = takesTopics;
    }
  }

  /**
   * One item of a list.
   *
   * @param topic empty if the item is for every topic
   * @param quoted whether the field's name was written in quotes
   */
  public record Entry(Option option, String topic, String field, boolean quoted) {
    public boolean isFor(String name) {
      return topic.isEmpty() || topic.equalsIgnoreCase(name);
    }
  }

  private final List<Entry> entries;
  private final List<Option> includeLists;

  private ColumnFilter(List<Entry> entries) {
    this.entries = entries;
    includeLists =
        entries.stream().map(Entry::option).filter(option -> option.includes).distinct().toList();
  }

  static void define(OptionGroup group) {
    ConfigDef.Type list = ConfigDef.Type.LIST;
    group
        .optional(
            Option.WHITELIST.key,
            list,
            "",
            "The fields of the value to write, beside the key. By default all.")
        .optional(Option.BLACKLIST.key, list, "", "The fields never to write.")
        .optional(
            Option.INCLUDE.key,
            list,
            "",
            "As `fields.whitelist`, where `topic:field` is for that topic alone.")
        .optional(
            Option.EXCLUDE.key,
            list,
            "",
            "As `fields.blacklist`, where `topic:field` is for that topic alone.");
  }

  static ColumnFilter of(AbstractConfig config) {
    List<Entry> entries = new ArrayList<>();
    for (Option option : Option.values()) {
      for (String item : config.getList(option.key)) {
        if (!item.isEmpty()) {
          entries.add(entry(option, item));
        }
      }
    }
    return new ColumnFilter(List.copyOf(entries));
  }

  public List<Entry> entries() {
    return entries;
  }

  /** The filter for records that a transform may have routed. An item may name either topic. */
  public Fields on(String consumedTopic, String routedTopic) {
    return fields(entry -> entry.isFor(routedTopic) || entry.isFor(consumedTopic));
  }

  public Fields on(String topic) {
    return fields(entry -> entry.isFor(topic));
  }

  /** Whether the field is written, whatever its record's topic. */
  public boolean alwaysWrites(String field) {
    return fields(entry -> entry.topic.isEmpty() || !entry.option.includes).writes(field);
  }

  private Fields fields(Predicate<Entry> applies) {
    return new Fields(includeLists, entries.stream().filter(applies).toList());
  }

  /** A topic's name has no colon, so the first colon ends it. */
  private static Entry entry(Option option, String item) {
    int colon = option.takesTopics && !QuotedText.isQuoted(item) ? item.indexOf(':') : -1;
    String field = item.substring(colon + 1).strip();
    boolean quoted = field.length() > 2 && QuotedText.isQuoted(field);
    return new Entry(
        option,
        item.substring(0, Math.max(0, colon)).strip(),
        quoted ? QuotedText.unquote(field) : field,
        quoted);
  }

  /** The filter of one topic. Topics that are filtered alike have equal instances. */
  public record Fields(List<Option> includeLists, List<Entry> entries) {
    public boolean writes(String field) {
      return !excludes(field)
          && includeLists.stream()
              .allMatch(list -> naming(field).stream().anyMatch(entry -> entry.option == list));
    }

    /** A field of the record's key needs no place in an include list, but can be excluded. */
    public boolean excludes(String field) {
      return naming(field).stream().anyMatch(entry -> !entry.option.includes);
    }

    /** Throws {@link MisconfigurationException}, since a row cannot be written without its key. */
    public void requireKeyColumn(String column) {
      for (Entry entry : naming(column)) {
        if (!entry.option.includes) {
          throw new MisconfigurationException(
              entry.option.key
                  + " leaves out "
                  + Names.quote(column)
                  + ", which is a key column; take it off the list, or name another key in"
                  + " pk.fields");
        }
      }
    }

    private List<Entry> naming(String field) {
      return entries.stream().filter(entry -> entry.field.equalsIgnoreCase(field)).toList();
    }
  }
}
