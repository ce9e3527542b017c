"""The reports on cost."""

from aws_lambda_powertools.event_handler import Request

from facetrank.client.messages import DEFAULT_COLLECTION
from facetrank.interfaces.api.operations import Operations, call_of
from facetrank.model.costs import DailyReport, MonthlyReport
from facetrank.spending.accountant import Accountant

operations = Operations()


@operations.add("GET", "/v1/reports/daily", "admin")
def daily_report(
    request: Request, day: str | None = None, collection: str = DEFAULT_COLLECTION
) -> DailyReport:
    """The cost of a day (2027-01-31; by default today) by business line."""
    return _accountant(request, collection).daily(day)


@operations.add("GET", "/v1/reports/monthly", "admin")
def monthly_report(
    request: Request, month: str | None = None, collection: str = DEFAULT_COLLECTION
) -> MonthlyReport:
    """A month's (2027-01; by default this one's) cost, waste, open questions and unused rules."""
    return _accountant(request, collection).monthly(month)


def _accountant(request: Request, collection: str) -> Accountant:
    return call_of(request).owned(collection, "a report on all searches").spending
