package io.tenon.connect.localstack;

import java.util.List;

/** One order, in the many ways in which producers write the same JSON. */
public final class OrderSpellings {
  /** The order as clean JSON. */
  public static final String CLEAN =
      """
      {"qty":12,"name":"Zoë","total":59.97,"paid":true,"day":"2024-03-14",\
      "at":"2024-03-14T22:15:30Z","tags":["a"]}\
      """;

  /** Each of these must give the same row as {@link #CLEAN}, which is the first. */
  public static final List<String> ALL =
      List.of(
          CLEAN,
          "\uFEFF" + CLEAN,
          " " + CLEAN.replace(",", ",\r\n\t").replace("\":", "\" : ") + "\r\n\r\n",
          "{\"tags\":[\"a\"]," + CLEAN.substring(1).replace(",\"tags\":[\"a\"]", ""),
          CLEAN.replace("\"name\"", "\"NAME\""),
          CLEAN.replace("ë", "\\u00eb"),
          with("12", "12.0"),
          with("12", "1.2E+1"),
          with("12", "012"),
          with("12", "\"12\""),
          with("12", "\"\u00a012 \""),
          with("59.97", "59.9700"),
          with("59.97", "5.997e1"),
          with("59.97", "59.96999999999999"),
          with("59.97", "\"59.97\""),
          with("true", "1"),
          with("true", "\"True\""),
          day("\"2024/03/14\""),
          day("\"14\u00a0Mar\u00a02024\""),
          day("\"2024-03-14T00:00:00.000Z\""),
          day("19796"),
          day("20240314.0"),
          time("\"2024-03-14 22:15:30\""),
          time("\"2024-03-14T22:15:30.000000+00:00\""),
          time("\"2024-03-15T03:45:30+0530\""),
          time("\"20240314T221530Z\""),
          time("\"Thu, 14 Mar 2024 22:15:30 GMT\""),
          time("\"Mar 14, 2024, 10:15:30\u202fPM\""),
          time("1710454530000"),
          time("1.71045453E12"),
          time("\"1710454530000\""));

  private OrderSpellings() {}

  private static String day(String json) {
    return with("\"2024-03-14\"", json);
  }

  private static String time(String json) {
    return with("\"2024-03-14T22:15:30Z\"", json);
  }

  private static String with(String clean, String other) {
    if (!CLEAN.contains(":" + clean + ",")) {
      throw new IllegalArgumentException("the order has no value " + clean);
    }
    return CLEAN.replace(":" + clean + ",", ":" + other + ",");
  }
}
