package io.tenon.connect.benchmarks.harness;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Draws the results as a bar chart in two columns. Each workload has its own scale. */
public final class Chart {
  private static final int COLUMN = 440;
  private static final int LABEL = 120;
  private static final int LONGEST_BAR = 230;
  private static final int LINE = 18;
  private static final String OTHERS =
      "Debezium.*|Confluent|Official|Flink.*|Streams.*|Kafka|Apicurio|Discarding|Memory.*|JSON"
          + " read";

  private Chart() {}

  public static String svg(List<BenchmarkResult> results) {
    Map<String, List<BenchmarkResult>> workloads =
        results.stream()
            .filter(result -> result.speed() > 0)
            .collect(
                Collectors.groupingBy(
                    BenchmarkResult::work, LinkedHashMap::new, Collectors.toList()));
    StringBuilder body = new StringBuilder();
    int[] heights = {2 * LINE, 2 * LINE};
    workloads.forEach(
        (work, candidates) -> {
          int column = heights[0] <= heights[1] ? 0 : 1;
          body.append(
              BenchmarkResult.format(
                      "<g transform=\"translate(%d %d)\">\n", 10 + column * COLUMN, heights[column])
                  + bars(work, candidates)
                  + "</g>\n");
          heights[column] += (candidates.size() + 2) * LINE;
        });
    return BenchmarkResult.format(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\""
                + " font-family=\"sans-serif\" font-size=\"12\">\n",
            2 * COLUMN, Math.max(heights[0], heights[1]))
        + "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n"
        + "<text x=\"10\" y=\"20\">Records a second. Tenon is blue, and each workload has its own"
        + " scale.</text>\n"
        + body
        + "</svg>\n";
  }

  private static String bars(String work, List<BenchmarkResult> candidates) {
    double fastest = candidates.stream().mapToDouble(BenchmarkResult::speed).max().orElseThrow();
    StringBuilder bars =
        new StringBuilder("<text y=\"12\" font-weight=\"bold\">" + work + "</text>\n");
    int top = 0;
    for (BenchmarkResult candidate : candidates) {
      top += LINE;
      long length = Math.round(LONGEST_BAR * candidate.speed() / fastest);
      bars.append(
          BenchmarkResult.format(
              "<text y=\"%d\">%s</text><rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"14\""
                  + " fill=\"%s\"/><text x=\"%d\" y=\"%1$d\">%,d</text>\n",
              top + 11,
              candidate.candidate(),
              LABEL,
              top,
              length,
              candidate.candidate().matches(OTHERS) ? "#aaa" : "#26a",
              LABEL + length + 5,
              new BigDecimal(candidate.speed(), new MathContext(3)).longValue()));
    }
    return bars.toString();
  }
}
