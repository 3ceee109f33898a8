package io.tenon.connect.transforms.select;

import io.tenon.connect.core.plugin.OptionGroup;
import io.tenon.connect.core.stage.OnFiltered;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.transforms.format.RawData;
import io.tenon.connect.transforms.sql.Formula;
import io.tenon.connect.transforms.sql.Statement;
import java.util.List;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/** The options of Select. */
public final class QueryOptions {
  static final String SQL = "sql";
  static final String TOPIC = "topic.expression";
  static final String ON_DELETE = "on.delete";

  enum OnDelete {
    PASS,
    DROP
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
    group.choice(
        ON_DELETE,
        OnDelete.class,
        OnDelete.PASS,
        "What becomes of tombstones and of Debezium's deletes.");
    defineReading(definition, group);
    return definition;
  }

  /** The options that say how any SQL reads records. */
  static void defineReading(ConfigDef definition, OptionGroup group) {
    Temporals.defineEpochUnit(
        group, "What a number with no schema counts where it is used as a time.");
    RawData.define(definition);
  }

  static @Nullable Formula topic(String text, List<String> qualifiers) {
    return text.isEmpty() ? null : Formula.text(text, qualifiers);
  }
}
