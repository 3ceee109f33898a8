package io.tenon.connect.core.sink.config;

import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.config.UnsupportedOptions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The options of other products that every sink refuses alike. */
public final class UnsupportedSinkOptions {
  private static final String ZONE = "db.timezone";
  private static final String GUARANTEE =
      "use " + SinkOptions.GUARANTEE + "=exactly_once, which is the default";

  private UnsupportedSinkOptions() {}

  /** Returns a new list, to which the caller adds its own options. */
  public static UnsupportedOptions common() {
    return columnLists()
        .refuse("exactly.once", GUARANTEE)
        .refuse("exactly_once", GUARANTEE)
        .refuseUnless(
            "primary.key.mode", "use " + SinkOptions.PK_MODE, UnsupportedSinkOptions::isKeyMode)
        .rename("primary.key.fields", SinkOptions.PK_FIELDS)
        .rename("collection.name.format", SinkOptions.TABLE_NAME_FORMAT)
        .refuse("topics.to.tables.mapping", "use table.mapping, as in topic=table")
        .rename("use.time.zone", ZONE, "UTC")
        .rename("database.time_zone", ZONE, "UTC");
  }

  /** Other names for the lists of fields. If one were ignored, private fields would be written. */
  private static UnsupportedOptions columnLists() {
    UnsupportedOptions unsupported = new UnsupportedOptions();
    String include = "use " + ColumnFilter.Option.INCLUDE.key;
    String exclude = "use " + ColumnFilter.Option.EXCLUDE.key;
    for (String noun : List.of("column", "columns")) {
      Stream.of(".include.list", ".include", ".whitelist", ".allowlist")
          .forEach(list -> unsupported.refuse(noun + list, include));
      Stream.of(".exclude.list", ".exclude", ".blacklist", ".denylist")
          .forEach(list -> unsupported.refuse(noun + list, exclude));
      unsupported.refuse("include." + noun, include).refuse("exclude." + noun, exclude);
    }
    for (String noun : List.of("field", "fields")) {
      unsupported.refuse(noun + ".allowlist", include).refuse(noun + ".denylist", exclude);
    }
    return unsupported;
  }

  public static boolean isExactlyOnce(Map<String, ?> options) {
    return !OptionValues.is(options, SinkOptions.GUARANTEE, "at_least_once");
  }

  /** Whether a boolean option is set and true. */
  public static boolean isOn(Map<String, ?> options, String name) {
    return Boolean.parseBoolean(OptionValues.text(options, name));
  }

  /** Whether the options give the sink this {@code pk.mode}, whatever its records are. */
  private static boolean isKeyMode(String mode, Map<String, ?> options) {
    String stated = OptionValues.text(options, SinkOptions.PK_MODE);
    String insertMode = OptionValues.text(options, SinkOptions.INSERT_MODE);
    if (!stated.isEmpty() || insertMode.isEmpty()) {
      return mode.equalsIgnoreCase(stated);
    }
    return mode.equalsIgnoreCase(insertMode.equalsIgnoreCase("insert") ? "none" : "record_key");
  }
}
