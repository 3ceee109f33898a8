package io.tenon.connect.jdbc.dialect.standard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Properties;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.Test;

class StandardDialectTest {
  @Test
  void urlThatADriverQuotesIsInNoPartOfTheStackTrace() {
    String url = "jdbc:h2:owner/my hunter2@shop";
    StandardDialect dialect = new StandardDialect();
    SQLException drivers =
        catchThrowableOfType(SQLException.class, () -> DriverManager.getConnection(url));

    SQLException ours =
        catchThrowableOfType(
            SQLException.class, () -> dialect.connect(url, new Properties(), Duration.ZERO));

    assertThat(drivers.getMessage()).contains("hunter2");
    assertThat(Throwables.getStackTrace(ours))
        .contains("implicitly relative")
        .doesNotContain("hunter2");
    assertThat(dialect.errorClassifier().classify(ours))
        .isEqualTo(dialect.errorClassifier().classify(drivers));
  }
}
