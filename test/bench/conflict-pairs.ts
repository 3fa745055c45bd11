// Invented pairs of sentences, model-labelled, for `conflicts.ts`.

/** Each pair sets one thing to two figures, in different words. */
export const REWORDED = [
  [
    "Hotel costs are capped at 120 euros per night.",
    "Hotel stays are limited to 150 euros a night.",
  ],
  [
    "Accommodation is reimbursed up to $180 per night.",
    "Staff may spend no more than $210 a night on hotels.",
  ],
  ["Employees get 22 days of holiday a year.", "The vacation allowance is 25 days per year."],
  ["Passwords must have at least 10 characters.", "The minimum password length is 14 characters."],
  ["The notice period is 30 days.", "Employees must give two months' notice."],
  [
    "Expense claims must be submitted within 30 days.",
    "You have 45 days to file an expense claim.",
  ],
  ["Backups are kept for 35 days.", "The retention period for backups is 90 days."],
  ["Mileage is paid at 0.26 euros per kilometre.", "The mileage rate is 0.30 euros a kilometre."],
  ["The probation period lasts three months.", "New hires are on probation for six months."],
  ["Meals are covered up to 40 euros a day.", "The daily limit for food is 55 euros."],
  ["Sessions expire after 15 minutes of inactivity.", "An idle session is ended after 30 minutes."],
  [
    "Breaches must be reported within 72 hours.",
    "The deadline for notifying a breach is 24 hours.",
  ],
  ["The warranty lasts two years.", "Products come with a warranty of 36 months."],
  ["Customers may return goods within 14 days.", "Returns are accepted for 30 days."],
  [
    "Late payments carry interest of 2% a month.",
    "Overdue invoices accrue 1.5% interest per month.",
  ],
  [
    "Purchases over 500 euros need a manager's approval.",
    "A manager must approve any purchase above 750 euros.",
  ],
  [
    "The training budget is 1,000 euros a year.",
    "Each employee can spend 1,500 euros per year on training.",
  ],
  ["Support replies within 4 hours.", "The support response time is 8 hours."],
  ["Staff may work remotely two days a week.", "Remote work is limited to three days per week."],
  ["Encryption keys are rotated every 90 days.", "We replace encryption keys every 180 days."],
  ["Attachments cannot exceed 10 MB.", "The maximum size of an attachment is 25 MB."],
  ["The service guarantees 99.5% uptime.", "Uptime is guaranteed at 99.9%."],
  ["Parental leave is 16 weeks.", "New parents can take 20 weeks off."],
  ["The deposit is 300 euros.", "Tenants pay a deposit of 450 euros."],
  [
    "El alojamiento tiene un tope de 90 euros por noche.",
    "El gasto de hotel se limita a 110 euros por noche.",
  ],
  ["Las vacaciones son de 22 días al año.", "Cada empleado dispone de 25 días de vacaciones."],
  ["El plazo de devolución es de 14 días.", "Se admiten devoluciones durante 30 días."],
  [
    "Las contraseñas deben tener al menos 8 caracteres.",
    "La longitud mínima de la contraseña es de 12 caracteres.",
  ],
  ["El periodo de prueba dura dos meses.", "La duración del periodo de prueba es de seis meses."],
  ["Las facturas se pagan en 30 días.", "El plazo de pago de las facturas es de 60 días."],
];

/** Each pair looks alike, and both can be true. */
export const COMPATIBLE = [
  ["Hotel costs are capped at 120 euros per night.", "Meals are limited to 40 euros a day."],
  [
    "Hotels in London are capped at 200 euros per night.",
    "Hotels in Lisbon are limited to 110 euros a night.",
  ],
  ["Passwords must have at least 10 characters.", "The maximum password length is 64 characters."],
  ["The notice period for managers is 90 days.", "Interns must give 15 days' notice."],
  ["Backups are kept for 35 days.", "The retention period for backups is five weeks."],
  ["Backups are kept for 35 days.", "Backups are tested every 90 days."],
  ["Invoices are paid within 30 days.", "Invoices are stored for seven years."],
  ["Employees get 22 days of annual leave.", "Sick leave is limited to 10 days."],
  ["Revenue in 2022 was 5 million euros.", "In 2023 revenue came to 7 million euros."],
  ["The basic plan costs 10 euros a month.", "The premium plan is priced at 25 euros per month."],
  ["Critical faults are fixed within 4 hours.", "Minor faults must be fixed in 72 hours."],
  ["Las facturas se pagan en 30 días.", "Las facturas se conservan durante seis años."],
];
