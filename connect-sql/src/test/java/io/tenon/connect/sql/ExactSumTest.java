package io.tenon.connect.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;

/** A sum does not depend on the order of its terms, on their batches, or on what was retracted. */
class ExactSumTest {
  @Property(tries = 200, seed = "1")
  void sumOfDoublesIsTheNearestDoubleToTheExactSum(@ForAll long seed) {
    Random random = new Random(seed);
    List<Double> terms =
        Stream.generate(
                () -> Math.scalb((double) (random.nextInt(9) - 4), random.nextInt(120) - 60))
            .limit(20)
            .toList();

    BigDecimal exact =
        terms.stream().skip(5).map(BigDecimal::new).reduce(BigDecimal.ZERO, BigDecimal::add);

    assertThat(
            Double.parseDouble(
                sumWithoutFirstFive("SUM(CAST(n AS DOUBLE))", "DOUBLE", terms, random)))
        .isEqualTo(Double.parseDouble(exact.toString()));
  }

  @Property(tries = 200, seed = "1")
  void averageOfBigintsSurvivesSumsThatDoNotFit(
      @ForAll @Size(13) List<Long> terms, @ForAll long seed) {
    BigDecimal exact =
        terms.stream().skip(5).map(BigDecimal::new).reduce(BigDecimal.ZERO, BigDecimal::add);

    assertThat(Double.parseDouble(sumWithoutFirstFive("AVG(n)", "BIGINT", terms, new Random(seed))))
        .isCloseTo(exact.doubleValue() / 8, org.assertj.core.data.Percentage.withPercentage(1e-12));
  }

  private static String sumWithoutFirstFive(
      String call, String type, List<?> terms, Random random) {
    LocalScript script =
        new LocalScript(
            "CREATE TABLE src (id INT PRIMARY KEY, n %s) WITH (FORMAT='JSON'); CREATE TABLE res WITH (WRAP_SINGLE_VALUE=false) AS SELECT %s FROM src"
                .formatted(type, call));
    for (int i = 0; i < terms.size() + 5; i++) {
      script.append(
          "src",
          i < terms.size() ? i + " => {'n':" + terms.get(i) + "}" : (i - terms.size()) + " => -");
      if (random.nextInt(3) == 0) {
        script.engine.runToEnd();
      }
    }
    return script.table("res").get(0).substring("1 => ".length());
  }
}
