package io.tenon.connect.core.source;

import io.tenon.connect.core.config.UnsupportedOptions;
import java.util.List;

/** The options of sinks and of other products that every source refuses alike. */
public final class UnsupportedSourceOptions {
  private UnsupportedSourceOptions() {}

  /** Returns a new list, to which the caller may add its own options. */
  public static UnsupportedOptions common() {
    UnsupportedOptions unsupported = new UnsupportedOptions();
    for (String option : List.of("exactly.once", "exactly_once", "exactlyOnce")) {
      unsupported.refuse(option, "use Connect's exactly.once.support=required", "false");
    }
    unsupported.refuse(
        "delivery.guarantee",
        "it is an option of sinks; use Connect's exactly.once.support=required",
        "at_least_once");
    for (String option :
        List.of(
            "column.include.list",
            "column.exclude.list",
            "column.whitelist",
            "column.blacklist",
            "field.include.list",
            "field.exclude.list",
            "fields.whitelist",
            "fields.blacklist")) {
      unsupported.refuse(option, "every column is sent; use a Select under stages to choose some");
    }
    return unsupported;
  }
}
