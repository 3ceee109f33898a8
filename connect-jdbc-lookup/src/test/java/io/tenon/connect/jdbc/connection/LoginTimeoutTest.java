package io.tenon.connect.jdbc.connection;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Unchecked;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LoginTimeoutTest {
  @Test
  void loginThatHangsIsAnOutageAndItsLateConnectionIsClosed() throws SQLException {
    CompletableFuture<Connection> driver = new CompletableFuture<>();

    assertThatThrownBy(() -> LoginTimeout.within(Duration.ofMillis(50), driver::get))
        .hasMessage("the login took longer than 50 ms")
        .hasFieldOrPropertyWithValue("SQLState", "08001");

    Connection late = DriverManager.getConnection("jdbc:h2:mem:");
    driver.complete(late);
    Await.until("the late connection to close", () -> Unchecked.call(late::isClosed));
  }

  @Test
  void driverThatLacksAClassSaysSo() {
    Error missing = new NoClassDefFoundError("its library");

    assertThatThrownBy(
            () ->
                LoginTimeout.within(
                    Duration.ofMinutes(1),
                    () -> {
                      throw missing;
                    }))
        .isSameAs(missing);
  }
}
