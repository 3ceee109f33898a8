package io.tenon.connect.transforms.select;

import io.tenon.connect.core.changelog.OnFiltered;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.sql.plan.ScalarExpression;
import io.tenon.connect.sql.plan.SelectPlan;
import io.tenon.connect.transforms.format.RawData;
import java.util.List;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/** The options of Select. */
public final class SelectOptions {
  static final String SQL = "sql";
  static final String TOPIC = "topic.expression";
  static final String ON_DELETE = "on.delete";

  static final String ON_TOMBSTONE = "on.tombstone";

  private enum DeleteHandling {
    PASS,
    DROP
  }

  /** The deletes that a SELECT drops. */
  enum DroppedDeletes {
    NOTHING,
    TOMBSTONES,

    /** Tombstones, delete events, and the retractions that the SELECT would otherwise emit. */
    DELETES
  }

  private SelectOptions() {}

  public static ConfigDef definition() {
    ConfigDef definition = new ConfigDef();
    OptionGroup group =
        new OptionGroup(definition, "Query")
            .required(
                SQL,
                ConfigDef.Type.STRING,
                OptionGroup.parsedBy(SelectPlan::of),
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
            DeleteHandling.class,
            DeleteHandling.PASS,
            "What becomes of tombstones and of Debezium's deletes. With `drop`, no former row is"
                + " retracted either.")
        .choice(
            ON_TOMBSTONE,
            DeleteHandling.class,
            DeleteHandling.PASS,
            "What becomes of tombstones alone, which among change events only repeat a delete.");
    defineInputOptions(definition, group);
    return definition;
  }

  /** Defines the options for reading records, which Select and Where share. */
  static void defineInputOptions(ConfigDef definition, OptionGroup group) {
    Temporals.defineEpochUnit(
        group, "What a number with no schema counts where it is used as a time.");
    RawData.define(definition);
  }

  static DroppedDeletes dropped(AbstractConfig config) {
    if (OptionGroup.chosen(config, ON_DELETE, DeleteHandling.class) == DeleteHandling.DROP) {
      return DroppedDeletes.DELETES;
    }
    return OptionGroup.chosen(config, ON_TOMBSTONE, DeleteHandling.class) == DeleteHandling.DROP
        ? DroppedDeletes.TOMBSTONES
        : DroppedDeletes.NOTHING;
  }

  /** Returns the error for a delete whose new key or topic cannot be computed. */
  static BadRecordException cannotRouteDelete(String clause, String alternative) {
    String problem =
        clause.equals(TOPIC)
            ? " needs more than the key and the topic, so this record could miss the topic that"
                + " holds its row; route by those"
            : " needs more than the old key, so a delete could remove another record's row;"
                + " partition by the key's fields";
    return new BadRecordException(clause + problem + ", or set " + alternative);
  }

  static @Nullable ScalarExpression topic(String text, List<String> relationNames) {
    return text.isEmpty() ? null : ScalarExpression.text(text, relationNames);
  }
}
