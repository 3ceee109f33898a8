package io.tenon.connect.jdbc.connection;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;

/**
 * Puts a timeout on a driver's login, which JDBC has no way to abort. A pool opens one connection
 * at a time, so a login that hung would keep the pool empty forever.
 */
final class LoginTimeout {
  private static final String CANNOT_CONNECT = "08001";

  private LoginTimeout() {}

  static Connection within(Duration limit, Callable<Connection> driver) throws SQLException {
    CompletableFuture<Connection> result =
        new CompletableFuture<Connection>().orTimeout(limit.toMillis(), TimeUnit.MILLISECONDS);
    Thread login = DriverThreads.create(() -> deliver(driver, result), "tenon-login");
    login.setUncaughtExceptionHandler((thread, error) -> result.completeExceptionally(error));
    login.start();
    try {
      return result.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof SQLException refused) {
        throw refused;
      }
      if (e.getCause() instanceof RuntimeException failure) {
        throw failure;
      }
      if (e.getCause() instanceof Error failure) {
        throw failure;
      }
      throw new SQLTransientConnectionException(
          "the login took longer than " + limit.toMillis() + " ms", CANNOT_CONNECT);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      if (!result.cancel(false) && !result.isCompletedExceptionally()) {
        return result.join();
      }
      throw new SQLTransientConnectionException("the login was interrupted", CANNOT_CONNECT, e);
    }
  }

  /** Closes the connection if it arrives after the caller has stopped waiting. */
  private static void deliver(Callable<Connection> driver, CompletableFuture<Connection> result) {
    try {
      Connection connection = driver.call();
      if (!result.complete(connection)) {
        connection.close();
      }
    } catch (Exception e) {
      result.completeExceptionally(e);
    }
  }
}
