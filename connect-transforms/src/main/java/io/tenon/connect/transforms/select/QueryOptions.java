package io.tenon.connect.transforms.select;

import io.tenon.connect.core.changelog.OnFiltered;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.plugin.OptionGroup;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.transforms.format.RawData;
import io.tenon.connect.transforms.sql.Formula;
import io.tenon.connect.transforms.sql.Statement;
import java.util.List;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/** The options of Select. */
public final class QueryOptions {
  static final String SQL = "sql";
  static final String TOPIC = "topic.expression";
  static final String ON_DELETE = "on.delete";

  static final String ON_TOMBSTONE = "on.tombstone";

  private enum Treatment {
    PASS,
    DROP
  }

  /** Which deletes a query leaves out. */
  enum Dropped {
    NOTHING,
    TOMBSTONES,

    /** Tombstones, delete events, and the retractions that it would make itself. */
    DELETES
  }

  private QueryOptions() {}

  public static ConfigDef definition() {
    ConfigDef definition = new ConfigDef();
    OptionGroup group =
        new OptionGroup(definition, "Query")
            .required(
                SQL,
                ConfigDef.Type.STRING,
                OptionGroup.parsedBy(Statement::parse),
                "`SELECT items [FROM name] [WHERE condition] [PARTITION BY expressions] [EMIT"
                    + " CHANGES]`.")
            .optional(
                TOPIC,
                ConfigDef.Type.STRING,
                "",
                OptionGroup.parsedBy(text -> topic(text, List.of())),
                "An expression of the input that gives the record's new topic, as in `'orders-' ||"
                    + " country`.");
    OnFiltered.define(group, "WHERE");
    group
        .choice(
            ON_DELETE,
            Treatment.class,
            Treatment.PASS,
            "What becomes of tombstones and of Debezium's deletes. With `drop`, no former row is"
                + " retracted either.")
        .choice(
            ON_TOMBSTONE,
            Treatment.class,
            Treatment.PASS,
            "What becomes of tombstones alone, which among change events only repeat a delete.");
    defineReading(definition, group);
    return definition;
  }

  /** The options that say how any SQL reads records. */
  static void defineReading(ConfigDef definition, OptionGroup group) {
    Temporals.defineEpochUnit(
        group, "What a number with no schema counts where it is used as a time.");
    RawData.define(definition);
  }

  static Dropped dropped(AbstractConfig config) {
    if (OptionGroup.chosen(config, ON_DELETE, Treatment.class) == Treatment.DROP) {
      return Dropped.DELETES;
    }
    return OptionGroup.chosen(config, ON_TOMBSTONE, Treatment.class) == Treatment.DROP
        ? Dropped.TOMBSTONES
        : Dropped.NOTHING;
  }

  /** The failure of a delete whose new key or topic cannot be known. */
  static BadRecordException cannotPlaceDelete(String clause, String alternative) {
    String problem =
        clause.equals(TOPIC)
            ? " needs more than the key and the topic, so this record could miss the topic that"
                + " holds its row; route by those"
            : " needs more than the old key, so a delete could remove another record's row;"
                + " partition by the key's fields";
    return new BadRecordException(clause + problem + ", or set " + alternative);
  }

  static @Nullable Formula topic(String text, List<String> qualifiers) {
    return text.isEmpty() ? null : Formula.text(text, qualifiers);
  }
}
